"""Fits the relation head."""
