with mentions as (
    select
        subject_id as entity_id,
        count(*) as mentions,
        count(distinct source_id) as sources,
        min(stated_on) as first_stated_on,
        max(stated_on) as last_stated_on,
        min(first_seen_on) as first_seen_on
    from {{ ref('stg_evidence') }}
    join {{ ref('stg_sources') }} using (source_id)
    group by all
),

ends as (
    select from_node as entity_id, to_node as other_id, true as is_outgoing from {{ ref('stg_edges') }}
    union all
    select to_node, from_node, false from {{ ref('stg_edges') }}
),

degrees as (
    select
        ends.entity_id,
        count(*) filter (is_outgoing) as edges_out,
        count(*) filter (not is_outgoing) as edges_in,
        count(distinct others.entity_id) as related_entities
    from ends
    left join {{ ref('stg_entities') }} as others on others.entity_id = ends.other_id
    group by all
)

select
    entities.*,
    mentions.* exclude (entity_id),
    coalesce(edges_out, 0) as edges_out,
    coalesce(edges_in, 0) as edges_in,
    coalesce(related_entities, 0) as related_entities
from {{ ref('stg_entities') }} as entities
left join mentions using (entity_id)
left join degrees using (entity_id)
