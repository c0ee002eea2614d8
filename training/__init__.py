"""Seeded scripts that fit the heads in `brain_pipeline/models/heads/`. docs/heads.md says how to run them."""
