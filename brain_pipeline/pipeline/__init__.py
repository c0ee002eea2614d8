"""The pipeline: the list of stages in `stages.py`, a module for each stage, and the `Runner` that calls them."""
