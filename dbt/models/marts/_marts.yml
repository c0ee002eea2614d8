# A contract fails the build if a model's columns or their types differ from those declared here.
# Dagster shows each test as a check under its name, which must be unique in the project.
models:
  - name: entity_profiles
    description: One row per entity, with how often and when its sources name it, and how connected it is.
    config: {contract: {enforced: true}}
    columns:
      - name: entity_id
        data_type: VARCHAR
        description: The node's `canonical_id`.
        data_tests:
          - unique: {name: entity_profiles_entity_id_is_unique}
          - not_null: {name: entity_profiles_entity_id_is_not_null}
      - name: entity_type
        data_type: VARCHAR
        description: Its node type.
      - name: name
        data_type: VARCHAR
        description: Its name.
      - name: aliases
        data_type: VARCHAR[]
        description: Its other names.
      - name: properties
        data_type: JSON
        description: What its sources state, as JSON.
      - name: confidence
        data_type: DOUBLE
        description: The highest confidence of its evidence.
      - name: low_confidence
        data_type: BOOLEAN
        description: Whether that is under its type's threshold.
      - name: mentions
        data_type: BIGINT
        description: Its rows of evidence.
        data_tests:
          - not_null: {name: entity_profiles_mentions_is_not_null}
      - name: sources
        data_type: BIGINT
        description: The sources that name it.
      - name: first_stated_on
        data_type: DATE
        description: The earliest date that one of those gives itself.
      - name: last_stated_on
        data_type: DATE
        description: The latest such date.
      - name: first_seen_on
        data_type: DATE
        description: The earliest day on which the current version of one of them was seen.
      - name: edges_out
        data_type: BIGINT
        description: Edges that start at it.
      - name: edges_in
        data_type: BIGINT
        description: Edges that end at it, those from documents included.
      - name: related_entities
        data_type: BIGINT
        description: Other entities that share an edge with it.

  - name: co_occurrence
    description: One row per pair of entities that a chunk names together. Each pair stands once.
    config: {contract: {enforced: true}}
    data_tests:
      - unique_key:
          name: co_occurrence_key_is_unique
          arguments: {columns: [entity_id, other_id]}
    columns:
      - name: entity_id
        data_type: VARCHAR
        description: The lesser id of the two.
        data_tests:
          - relationships:
              name: co_occurrence_entity_id_has_a_profile
              arguments: {to: "ref('entity_profiles')", field: entity_id}
      - name: name
        data_type: VARCHAR
        description: Its name.
      - name: other_id
        data_type: VARCHAR
        description: The greater id.
      - name: other_name
        data_type: VARCHAR
        description: Its name.
      - name: chunks
        data_type: BIGINT
        description: Chunks that name both.
      - name: sources
        data_type: BIGINT
        description: Sources that have such a chunk.
      - name: jaccard
        data_type: DOUBLE
        description: Chunks that name both, over chunks that name either.
        data_tests:
          - between:
              name: co_occurrence_jaccard_is_between_0_and_1
              arguments: {low: 0, high: 1}

  - name: decisions
    description: One row per decision, however often it is stated.
    config: {contract: {enforced: true}}
    columns:
      - name: decision_id
        data_type: VARCHAR
        description: The `thread_id` that its rows of `statements` share.
        data_tests:
          - unique: {name: decisions_decision_id_is_unique}
          - not_null: {name: decisions_decision_id_is_not_null}
      - name: statement_id
        data_type: VARCHAR
        description: The latest of those rows, which the other columns show.
      - name: quote
        data_type: VARCHAR
        description: Its words.
        data_tests:
          - not_null: {name: decisions_quote_is_not_null}
      - name: context
        data_type: VARCHAR
        description: The sentence before, where the quote means little alone.
      - name: topic_id
        data_type: VARCHAR
        description: The most specific topic that it stands under.
      - name: topic
        data_type: VARCHAR
        description: The heading that it stands under, or else that topic's name.
      - name: speaker_id
        data_type: VARCHAR
        description: Who said or wrote it.
      - name: speaker
        data_type: VARCHAR
        description: Their name.
      - name: first_stated_on
        data_type: DATE
        description: The earliest day on which a source states it; null if none has a day.
      - name: last_stated_on
        data_type: DATE
        description: The latest such day.
        data_tests:
          - not_before:
              name: decisions_last_day_follows_the_first
              arguments: {other: first_stated_on}
      - name: times_stated
        data_type: BIGINT
        description: How many places state it.
        data_tests:
          - same_total:
              name: decisions_hold_every_statement
              arguments: {rows_of: "ref('stg_statements')", kind: decision}
      - name: status
        data_type: VARCHAR
        description: "`standing` or `superseded`."
        data_tests:
          - accepted_values:
              name: decisions_status_is_standing_or_superseded
              arguments: {values: [standing, superseded]}
      - name: superseded_by
        data_type: VARCHAR
        description: The decision that took its place; null if a report or a person ended it.
        data_tests:
          - relationships:
              name: decisions_superseded_by_is_a_decision
              arguments: {to: "ref('decisions')", field: decision_id}
      - name: closed_on
        data_type: DATE
        description: The day on which it was superseded.
      - name: closed_quote
        data_type: VARCHAR
        description: The words that ended it.
      - name: path
        data_type: VARCHAR
        description: The source that states it last.
      - name: confidence
        data_type: DOUBLE
        description: From 0 to 1.
        data_tests:
          - between:
              name: decisions_confidence_is_a_share
              arguments: {low: 0, high: 1}

  - name: tasks
    description: One row per task, however often it is carried over.
    config: {contract: {enforced: true}}
    columns:
      - name: task_id
        data_type: VARCHAR
        description: The `thread_id` that its rows of `statements` share.
        data_tests:
          - unique: {name: tasks_task_id_is_unique}
          - not_null: {name: tasks_task_id_is_not_null}
      - name: statement_id
        data_type: VARCHAR
        description: The latest of those rows, which the other columns show.
      - name: quote
        data_type: VARCHAR
        description: Its words.
        data_tests:
          - not_null: {name: tasks_quote_is_not_null}
      - name: context
        data_type: VARCHAR
        description: The sentence before, where the quote means little alone.
      - name: topic_id
        data_type: VARCHAR
        description: The most specific topic that it stands under.
      - name: topic
        data_type: VARCHAR
        description: The heading that it stands under, or else that topic's name.
      - name: owner_id
        data_type: VARCHAR
        description: Who is to do it.
      - name: owner
        data_type: VARCHAR
        description: Their name, or the owner as written if that has no node.
      - name: first_stated_on
        data_type: DATE
        description: The earliest day on which a source states it; null if none has a day.
      - name: last_stated_on
        data_type: DATE
        description: The latest such day.
        data_tests:
          - not_before:
              name: tasks_last_day_follows_the_first
              arguments: {other: first_stated_on}
      - name: times_stated
        data_type: BIGINT
        description: How many places state it.
        data_tests:
          - same_total:
              name: tasks_hold_every_statement
              arguments: {rows_of: "ref('stg_statements')", kind: task}
      - name: due_on
        data_type: DATE
        description: The last day of the time by which it is to be done.
      - name: status
        data_type: VARCHAR
        description: "`open`, `done` or `dropped`."
        data_tests:
          - accepted_values:
              name: tasks_status_is_open_done_or_dropped
              arguments: {values: [open, done, dropped]}
      - name: closed_on
        data_type: DATE
        description: The day on which it was reported done or dropped.
      - name: days_to_close
        data_type: BIGINT
        description: From `first_stated_on` to `closed_on`.
      - name: closed_quote
        data_type: VARCHAR
        description: The words that ended it.
      - name: path
        data_type: VARCHAR
        description: The source that states it last.
      - name: confidence
        data_type: DOUBLE
        description: From 0 to 1.
        data_tests:
          - between:
              name: tasks_confidence_is_a_share
              arguments: {low: 0, high: 1}

  - name: attendance
    description: One row per person who was present, meeting and day.
    config: {contract: {enforced: true}}
    data_tests:
      - unique_key:
          name: attendance_key_is_unique
          arguments: {columns: [person_id, meeting_id, held_on]}
    columns:
      - name: person_id
        data_type: VARCHAR
        description: The person.
        data_tests:
          - relationships:
              name: attendance_person_id_has_a_profile
              arguments: {to: "ref('entity_profiles')", field: entity_id}
      - name: person
        data_type: VARCHAR
        description: Their name.
      - name: meeting_id
        data_type: VARCHAR
        description: The document that lists them as present, or the event that they attended.
        data_tests:
          - not_null: {name: attendance_meeting_id_is_not_null}
      - name: meeting
        data_type: VARCHAR
        description: Its title or name.
      - name: held_on
        data_type: DATE
        description: The day of the text that says so; null if it has none.
      - name: attendees
        data_type: BIGINT
        description: How many were at that meeting on that day.
      - name: path
        data_type: VARCHAR
        description: The source that says so.

  - name: role_holders
    description: One row per period in which a person worked for, belonged to or held a role in something.
    config: {contract: {enforced: true}}
    data_tests:
      - unique_key:
          name: role_holders_key_is_unique
          arguments: {columns: [edge_id, ordinal]}
    columns:
      - name: edge_id
        data_type: VARCHAR
        description: The `WORKS_FOR` or `PART_OF` edge.
      - name: ordinal
        data_type: BIGINT
        description: The position among that edge's periods.
      - name: holder_id
        data_type: VARCHAR
        description: The person.
        data_tests:
          - relationships:
              name: role_holders_holder_id_has_a_profile
              arguments: {to: "ref('entity_profiles')", field: entity_id}
      - name: holder
        data_type: VARCHAR
        description: Their name.
      - name: organization_id
        data_type: VARCHAR
        description: What they work for or belong to.
        data_tests:
          - not_null: {name: role_holders_organization_id_is_not_null}
      - name: organization
        data_type: VARCHAR
        description: Its name.
      - name: role
        data_type: VARCHAR
        description: Such as `chair`; null where the sources name none.
      - name: valid_from
        data_type: DATE
        description: The first day; null where unknown.
      - name: valid_until
        data_type: DATE
        description: The last day; null where unknown, or still holding.
        data_tests:
          - not_before:
              name: role_holders_ends_after_it_begins
              arguments: {other: valid_from}
      - name: is_open
        data_type: BOOLEAN
        description: Whether no source has ended it.
      - name: first_stated_on
        data_type: DATE
        description: The earliest day on which a source states it.
      - name: last_stated_on
        data_type: DATE
        description: The latest such day.
      - name: path
        data_type: VARCHAR
        description: The source that tells of it first.
      - name: quote
        data_type: VARCHAR
        description: Its words.

  - name: source_coverage
    description: One row per source, with how much of it reached the graph.
    config: {contract: {enforced: true}}
    columns:
      - name: source_id
        data_type: VARCHAR
        description: The source.
        data_tests:
          - unique: {name: source_coverage_source_id_is_unique}
          - not_null: {name: source_coverage_source_id_is_not_null}
      - name: folder
        data_type: VARCHAR
        description: Its source folder.
      - name: path
        data_type: VARCHAR
        description: Its path in that folder.
      - name: origin
        data_type: VARCHAR
        description: "`file`, or what generated it."
      - name: title
        data_type: VARCHAR
        description: Its title.
      - name: format
        data_type: VARCHAR
        description: The parser that read it.
      - name: status
        data_type: VARCHAR
        description: "`ok`, `failed` or `skipped`."
        data_tests:
          - accepted_values:
              name: source_coverage_status_is_ok_failed_or_skipped
              arguments: {values: [ok, failed, skipped]}
      - name: error
        data_type: VARCHAR
        description: Why it was not read.
      - name: size_bytes
        data_type: BIGINT
        description: The file's size.
      - name: stated_on
        data_type: DATE
        description: The date that it gives itself.
      - name: first_seen_on
        data_type: DATE
        description: The UTC day on which this version was first seen.
      - name: length_chars
        data_type: BIGINT
        description: The length of its chunks' text.
      - name: chunks
        data_type: BIGINT
        description: Its chunks.
        data_tests:
          - same_total:
              name: source_coverage_chunks_add_up
              arguments: {rows_of: "ref('stg_chunks')"}
      - name: pending_chunks
        data_type: BIGINT
        description: Those that wait for a model.
      - name: cited_share
        data_type: DOUBLE
        description: The share of its chunks that evidence quotes; null if it has none.
        data_tests:
          - between:
              name: source_coverage_cited_share_is_between_0_and_1
              arguments: {low: 0, high: 1}
      - name: entities
        data_type: BIGINT
        description: Entities that it gives evidence for.
      - name: edges
        data_type: BIGINT
        description: Edges that it gives evidence for.
      - name: rejects
        data_type: BIGINT
        description: Its facts that were kept out of the graph.

  - name: growth_by_day
    description: One row per UTC day on which a snapshot was published, with the totals at the day's end.
    config: {contract: {enforced: true}}
    columns:
      - name: day
        data_type: DATE
        description: The day.
        data_tests:
          - unique: {name: growth_by_day_day_is_unique}
          - not_null: {name: growth_by_day_day_is_not_null}
      - name: snapshots
        data_type: BIGINT
        description: Snapshots published.
        data_tests:
          - same_total:
              name: growth_by_day_snapshots_add_up
              arguments: {rows_of: "ref('stg_runs')"}
      - name: files_added
        data_type: BIGINT
        description: Sources added.
      - name: files_changed
        data_type: BIGINT
        description: Changes to sources.
      - name: files_removed
        data_type: BIGINT
        description: Sources removed.
      - name: sources
        data_type: BIGINT
        description: Sources in all.
      - name: chunks
        data_type: BIGINT
        description: Chunks in all.
      - name: nodes
        data_type: BIGINT
        description: Nodes in all.
      - name: edges
        data_type: BIGINT
        description: Edges in all.
      - name: nodes_gained
        data_type: BIGINT
        description: Nodes more than in the row before; negative for a loss.
      - name: edges_gained
        data_type: BIGINT
        description: Edges more than in the row before.

  - name: extraction_quality
    description: One row per model and prompt version that serves the snapshot, with what it found and what was refused.
    config: {contract: {enforced: true}}
    data_tests:
      - unique_key:
          name: extraction_quality_key_is_unique
          arguments: {columns: [model_id, prompt_version]}
    columns:
      - name: model_id
        data_type: VARCHAR
        description: The model, or `rules`.
      - name: prompt_version
        data_type: VARCHAR
        description: The prompt's label, where a prompt was used.
      - name: sources
        data_type: BIGINT
        description: Sources in which it found something.
      - name: chunks
        data_type: BIGINT
        description: Chunks that its evidence quotes.
      - name: evidence
        data_type: BIGINT
        description: Its rows of evidence.
        data_tests:
          - same_total:
              name: extraction_quality_evidence_adds_up
              arguments: {rows_of: "ref('stg_evidence')"}
      - name: entities
        data_type: BIGINT
        description: Entities that it supports.
      - name: edges
        data_type: BIGINT
        description: Edges that it supports.
      - name: rejects
        data_type: BIGINT
        description: Its facts that were kept out of the graph.
        data_tests:
          - same_total:
              name: extraction_quality_rejects_add_up
              arguments: {rows_of: "ref('stg_rejects')"}
      - name: mean_confidence
        data_type: DOUBLE
        description: The mean confidence of its evidence.
        data_tests:
          - between:
              name: extraction_quality_mean_confidence_is_between_0_and_1
              arguments: {low: 0, high: 1}
      - name: quoted_share
        data_type: DOUBLE
        description: The share of its evidence that is a quote, and not metadata.
      - name: commonest_reject
        data_type: VARCHAR
        description: The reason for most of its rejects.
      - name: rejected_share
        data_type: DOUBLE
        description: Its rejects, over its rejects and evidence together.

  - name: llm_spend
    description: One row per UTC day, purpose, model and prompt version, with the requests sent and their cost.
    config: {contract: {enforced: true}}
    data_tests:
      - unique_key:
          name: llm_spend_key_is_unique
          arguments: {columns: [day, purpose, model_id, prompt_version]}
    columns:
      - name: day
        data_type: DATE
        description: The day on which they were sent.
      - name: purpose
        data_type: VARCHAR
        description: What they were for, such as `extraction`.
      - name: model_id
        data_type: VARCHAR
        description: The model.
      - name: prompt_version
        data_type: VARCHAR
        description: The prompt's label, for extraction.
      - name: calls
        data_type: BIGINT
        description: Requests, retries included.
        data_tests:
          - same_total:
              name: llm_spend_calls_add_up
              arguments: {rows_of: "ref('stg_llm_calls')"}
      - name: failed_calls
        data_type: BIGINT
        description: Those that gave no usable reply.
      - name: unpriced_calls
        data_type: BIGINT
        description: Those whose cost is unknown, and so missing from `cost_usd`.
      - name: prompt_tokens
        data_type: BIGINT
        description: Tokens sent.
      - name: completion_tokens
        data_type: BIGINT
        description: Tokens received.
      - name: cost_usd
        data_type: DOUBLE
        description: The cost of the priced requests; null if none has a price.
      - name: median_latency_ms
        data_type: DOUBLE
        description: The median time that one took.

  - name: lint_trends
    description: One row per kind of lint finding and UTC day on which a snapshot was published.
    config: {contract: {enforced: true}}
    data_tests:
      - unique_key:
          name: lint_trends_key_is_unique
          arguments: {columns: [day, kind]}
    columns:
      - name: day
        data_type: DATE
        description: The day.
      - name: kind
        data_type: VARCHAR
        description: The kind of finding.
      - name: findings
        data_type: BIGINT
        description: How many the day's last snapshot had.
        data_tests:
          - not_null: {name: lint_trends_findings_is_not_null}
      - name: change
        data_type: BIGINT
        description: How many more than in that kind's row before.
