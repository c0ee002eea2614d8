# The settings of Dagster's instance. They are copied to BRAIN_HOME/dagster once, so changes to that copy are kept.
telemetry:
  enabled: false
nux:
  enabled: false
# Captured output could hold source text, which the instance must not.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
# What a run prints in the terminal of `brain ui`. The UI shows each of its events at any level.
python_logs:
  python_log_level: INFO
# A brain's lock admits one writer. These keep its other runs in the queue, where they take no other brain's place.
concurrency:
  runs:
    max_concurrent_runs: 8
    tag_concurrency_limits:
      - {key: brain, value: {applyLimitPerUniqueValue: true}, limit: 1}
      - {key: dagster/partition, value: {applyLimitPerUniqueValue: true}, limit: 1}
      - {key: dagster/partition/brain, value: {applyLimitPerUniqueValue: true}, limit: 1}
retention:
  sensor:
    purge_after_days: {skipped: 1, failure: 30, success: 90}
