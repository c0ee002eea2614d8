# Both paths start at the folder that dbt is run in, such as a brain's graph/.
brain:
  target: local
  outputs:
    local:
      type: duckdb
      path: "{{ env_var('BRAIN_MARTS', 'marts.duckdb') }}"
      attach:
        - {path: brain.duckdb, alias: brain, read_only: true}
      config_options:
        autoinstall_known_extensions: false
        storage_compatibility_version: v1.2.0  # So that DuckDB 1.2 opens the file.
      settings:
        TimeZone: UTC
