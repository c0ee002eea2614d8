"""Recall and latency of search, and the fitting of its weights. docs/quality.md gives the layout of the data."""
