"""This product beside LightRAG: the same documents, one stand-in for the models, and what each costs."""
