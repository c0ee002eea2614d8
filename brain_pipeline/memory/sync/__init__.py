"""Sync jobs. One only ever adds events to the journal, and writes files under `raw/sync/<job>/`."""
