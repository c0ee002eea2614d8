"""Dagster's resources, and the instance that every run is recorded in."""
