def opens_in_duckdb_1_2(path):
    """The header holds the storage version, and DuckDB 1.2 reads up to 65."""
    return int.from_bytes(path.read_bytes()[12:20], "little") <= 65
