"""Looking after a brain's storage: check, gc and migration."""
