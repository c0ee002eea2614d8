"""Immutable Parquet files, a manifest per snapshot, and one pointer that is swapped to publish."""
