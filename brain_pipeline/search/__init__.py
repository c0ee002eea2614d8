"""Finds the passages that answer a question, with no LLM. `engine` runs the `stages` over the `index`."""
