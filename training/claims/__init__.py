"""Fits the heads that compare two claims."""
