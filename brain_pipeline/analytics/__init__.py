"""What analysts use: the DuckDB file, SQL, exports and the dbt models."""
