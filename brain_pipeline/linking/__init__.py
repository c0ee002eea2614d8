"""Derives the graph from what every source asserts. It is set-based, knows no history, and is redone whole."""
