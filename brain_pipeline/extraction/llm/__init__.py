"""The `llm` extractor: what a model is told, how its reply is read, and how that is held to the text."""
