"""The relation head: which relation, if any, a text states between two names, read from the names model's states."""
