"""Recall and latency of search, and the fitting of its weights. docs/search.md gives the layout of the data."""
