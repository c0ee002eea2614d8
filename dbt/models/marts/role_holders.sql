with held as (
    select
        periods.*,
        edges.from_node as holder_id,
        edges.to_node as organization_id
    from {{ ref('stg_edge_periods') }} as periods
    join {{ ref('stg_edges') }} as edges using (edge_id)
    where edges.edge_type in ('WORKS_FOR', 'PART_OF')
)

select
    held.edge_id,
    held.ordinal,
    held.holder_id,
    holder.name as holder,
    held.organization_id,
    organization.name as organization,
    held.label as role,
    held.valid_from,
    held.valid_until,
    not held.has_ended as is_open,
    held.first_stated_on,
    held.last_stated_on,
    sources.path,
    held.quote
from held
join {{ ref('stg_entities') }} as holder on holder.entity_id = held.holder_id
join {{ ref('stg_entities') }} as organization on organization.entity_id = held.organization_id
join {{ ref('stg_sources') }} as sources using (source_id)
where holder.entity_type = 'Person'
