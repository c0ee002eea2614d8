with meetings as (
    select entity_id as meeting_id, name from {{ ref('stg_entities') }}
    union all
    select document_id, min(title) from {{ ref('stg_sources') }} group by document_id
),

listed as (
    select
        edges.from_node as person_id,
        edges.to_node as meeting_id,
        coalesce(chunks.stated_on, sources.stated_on) as held_on,
        min(sources.path) as path
    from {{ ref('stg_edges') }} as edges
    join {{ ref('stg_evidence') }} as evidence on evidence.subject_id = edges.edge_id
    join {{ ref('stg_sources') }} as sources using (source_id)
    left join {{ ref('stg_chunks') }} as chunks using (chunk_id)
    where edges.edge_type = 'ATTENDED'
    group by all
)

select
    listed.person_id,
    people.name as person,
    listed.meeting_id,
    meetings.name as meeting,
    listed.held_on,
    count(*) over (partition by listed.meeting_id, listed.held_on) as attendees,
    listed.path
from listed
join {{ ref('stg_entities') }} as people on people.entity_id = listed.person_id
join meetings using (meeting_id)
