models:
  - name: entity_profiles
    description: One row per entity, with how often and when its sources name it, and how connected it is.
    columns:
      - name: entity_id
        description: The node's `canonical_id`.
        data_tests: [unique, not_null]
      - name: entity_type
        description: Its node type.
      - name: name
        description: Its name.
      - name: aliases
        description: Its other names.
      - name: properties
        description: What its sources state, as JSON.
      - name: confidence
        description: The highest confidence of its evidence.
      - name: low_confidence
        description: Whether that is under its type's threshold.
      - name: mentions
        description: Its rows of evidence.
        data_tests: [not_null]
      - name: sources
        description: The sources that name it.
      - name: first_stated_on
        description: The earliest date that one of those gives itself.
      - name: last_stated_on
        description: The latest such date.
      - name: first_seen_on
        description: The earliest day on which the current version of one of them was seen.
      - name: edges_out
        description: Edges that start at it.
      - name: edges_in
        description: Edges that end at it, those from documents included.
      - name: related_entities
        description: Other entities that share an edge with it.

  - name: co_occurrence
    description: One row per pair of entities that a chunk names together. Each pair stands once.
    data_tests:
      - unique_key: {arguments: {columns: [entity_id, other_id]}}
    columns:
      - name: entity_id
        description: The lesser id of the two.
        data_tests:
          - relationships: {arguments: {to: "ref('entity_profiles')", field: entity_id}}
      - name: name
        description: Its name.
      - name: other_id
        description: The greater id.
      - name: other_name
        description: Its name.
      - name: chunks
        description: Chunks that name both.
      - name: sources
        description: Sources that have such a chunk.
      - name: jaccard
        description: Chunks that name both, over chunks that name either.
        data_tests:
          - between: {arguments: {low: 0, high: 1}}

  - name: source_coverage
    description: One row per source, with how much of it reached the graph.
    columns:
      - name: source_id
        description: The source.
        data_tests: [unique, not_null]
      - name: folder
        description: Its source folder.
      - name: path
        description: Its path in that folder.
      - name: origin
        description: "`file`, or what generated it."
      - name: title
        description: Its title.
      - name: format
        description: The parser that read it.
      - name: status
        description: "`ok`, `failed` or `skipped`."
        data_tests:
          - accepted_values: {arguments: {values: [ok, failed, skipped]}}
      - name: error
        description: Why it was not read.
      - name: size_bytes
        description: The file's size.
      - name: stated_on
        description: The date that it gives itself.
      - name: first_seen_on
        description: The UTC day on which this version was first seen.
      - name: length_chars
        description: The length of its chunks' text.
      - name: chunks
        description: Its chunks.
        data_tests:
          - same_total: {arguments: {rows_of: "ref('stg_chunks')"}}
      - name: pending_chunks
        description: Those that wait for a model.
      - name: cited_share
        description: The share of its chunks that evidence quotes; null if it has none.
        data_tests:
          - between: {arguments: {low: 0, high: 1}}
      - name: entities
        description: Entities that it gives evidence for.
      - name: edges
        description: Edges that it gives evidence for.
      - name: rejects
        description: Its facts that were kept out of the graph.

  - name: growth_by_day
    description: One row per UTC day on which a snapshot was published, with the totals at the day's end.
    columns:
      - name: day
        description: The day.
        data_tests: [unique, not_null]
      - name: snapshots
        description: Snapshots published.
        data_tests:
          - same_total: {arguments: {rows_of: "ref('stg_runs')"}}
      - name: files_added
        description: Sources added.
      - name: files_changed
        description: Changes to sources.
      - name: files_removed
        description: Sources removed.
      - name: sources
        description: Sources in all.
      - name: chunks
        description: Chunks in all.
      - name: nodes
        description: Nodes in all.
      - name: edges
        description: Edges in all.
      - name: nodes_gained
        description: Nodes more than in the row before; negative for a loss.
      - name: edges_gained
        description: Edges more than in the row before.

  - name: extraction_quality
    description: One row per model and prompt version that serves the snapshot, with what it found and what was refused.
    data_tests:
      - unique_key: {arguments: {columns: [model_id, prompt_version]}}
    columns:
      - name: model_id
        description: The model, or `rules`.
      - name: prompt_version
        description: The prompt's label, where a prompt was used.
      - name: sources
        description: Sources in which it found something.
      - name: chunks
        description: Chunks that its evidence quotes.
      - name: evidence
        description: Its rows of evidence.
        data_tests:
          - same_total: {arguments: {rows_of: "ref('stg_evidence')"}}
      - name: entities
        description: Entities that it supports.
      - name: edges
        description: Edges that it supports.
      - name: rejects
        description: Its facts that were kept out of the graph.
        data_tests:
          - same_total: {arguments: {rows_of: "ref('stg_rejects')"}}
      - name: mean_confidence
        description: The mean confidence of its evidence.
        data_tests:
          - between: {arguments: {low: 0, high: 1}}
      - name: quoted_share
        description: The share of its evidence that is a quote, and not metadata.
      - name: commonest_reject
        description: The reason for most of its rejects.
      - name: rejected_share
        description: Its rejects, over its rejects and evidence together.

  - name: llm_spend
    description: One row per UTC day, purpose, model and prompt version, with the requests sent and their cost.
    data_tests:
      - unique_key: {arguments: {columns: [day, purpose, model_id, prompt_version]}}
    columns:
      - name: day
        description: The day on which they were sent.
      - name: purpose
        description: What they were for, such as `extraction`.
      - name: model_id
        description: The model.
      - name: prompt_version
        description: The prompt's label, for extraction.
      - name: calls
        description: Requests, retries included.
        data_tests:
          - same_total: {arguments: {rows_of: "ref('stg_llm_calls')"}}
      - name: failed_calls
        description: Those that gave no usable reply.
      - name: unpriced_calls
        description: Those whose cost is unknown, and so missing from `cost_usd`.
      - name: prompt_tokens
        description: Tokens sent.
      - name: completion_tokens
        description: Tokens received.
      - name: cost_usd
        description: The cost of the priced requests; null if none has a price.
      - name: median_latency_ms
        description: The median time that one took.

  - name: lint_trends
    description: One row per kind of lint finding and UTC day on which a snapshot was published.
    data_tests:
      - unique_key: {arguments: {columns: [day, kind]}}
    columns:
      - name: day
        description: The day.
      - name: kind
        description: The kind of finding.
      - name: findings
        description: How many the day's last snapshot had.
        data_tests: [not_null]
      - name: change
        description: How many more than in that kind's row before.
