"""Finds the passages that answer a question, with no LLM. `engine` runs the steps in `retrieval` over the `index`."""
