with kept as (
    select
        model_id,
        prompt_version,
        count(distinct source_id) as sources,
        count(distinct chunk_id) as chunks,
        count(*) as evidence,
        count(distinct entity_id) as entities,
        count(distinct edge_id) as edges,
        avg(support.confidence) as mean_confidence,
        avg(is_quoted::int) as quoted_share
    from {{ ref('stg_evidence') }} as support
    left join {{ ref('stg_entities') }} on entity_id = subject_id
    left join {{ ref('stg_edges') }} on edge_id = subject_id
    group by all
),

reasons as (
    select model_id, prompt_version, reason, count(*) as rejects from {{ ref('stg_rejects') }} group by all
),

refused as (
    select
        model_id,
        prompt_version,
        sum(rejects)::bigint as rejects,
        first(reason order by rejects desc, reason) as commonest_reject
    from reasons
    group by all
),

-- A union, as a join would not match the rows that have no prompt.
together as (
    select
        model_id,
        prompt_version,
        {% for counted in ['sources', 'chunks', 'evidence', 'entities', 'edges', 'rejects'] %}
        coalesce(max({{ counted }}), 0) as {{ counted }},
        {% endfor %}
        max(mean_confidence) as mean_confidence,
        max(quoted_share) as quoted_share,
        max(commonest_reject) as commonest_reject
    from (from kept union all by name from refused)
    group by all
)

select *, rejects / (rejects + evidence) as rejected_share from together
