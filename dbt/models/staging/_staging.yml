models:
  - name: stg_sources
    description: One row per source, with the id of the node that stands for it.
  - name: stg_chunks
    description: One row per chunk, with its length in place of its text.
  - name: stg_entities
    description: One row per node that stands for a thing, and not for a source.
  - name: stg_edges
    description: One row per edge.
  - name: stg_edge_periods
    description: One row per period and label of each edge between two entities.
  - name: stg_statements
    description: One row per place that states a decision or a task, with the first day and the size of its thread.
  - name: stg_evidence
    description: One row per place that supports a node or an edge.
  - name: stg_rejects
    description: One row per fact that was kept out of the graph.
  - name: stg_llm_calls
    description: One row per request to a model server, with its UTC day.
  - name: stg_runs
    description: One row per published snapshot, with its UTC day and whether it was that day's last.
