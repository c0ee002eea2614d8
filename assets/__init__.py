"""Dagster's assets, checks and jobs. Each is a thin call of a function in `brain_pipeline.steps`."""
