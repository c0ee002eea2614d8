name: brain
profile: brain
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false

models:
  brain:
    staging:
      # Views would name the snapshot's database, and break for anyone who opens marts.duckdb alone.
      +materialized: ephemeral
    marts:
      +materialized: table
      +persist_docs: {relation: true, columns: true}
