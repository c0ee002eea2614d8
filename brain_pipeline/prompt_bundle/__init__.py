"""Composes the prompt bundle from rules and search results."""
