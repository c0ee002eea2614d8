"""The snapshot as analysts query it."""
