"""Dagster's assets, jobs, sensors and schedule. What they run, and how they depend, is in `pipeline/stages.py`."""
