with cited as (
    select distinct chunk_id from {{ ref('stg_evidence') }}
),

chunks as (
    select
        source_id,
        count(*) as chunks,
        count(*) filter (is_pending) as pending_chunks,
        count(cited.chunk_id) as cited_chunks,
        sum(length_chars)::bigint as length_chars
    from {{ ref('stg_chunks') }}
    left join cited using (chunk_id)
    group by all
),

facts as (
    select source_id, count(distinct entity_id) as entities, count(distinct edge_id) as edges
    from {{ ref('stg_evidence') }}
    left join {{ ref('stg_entities') }} on entity_id = subject_id
    left join {{ ref('stg_edges') }} on edge_id = subject_id
    group by all
),

rejects as (
    select source_id, count(*) as rejects from {{ ref('stg_rejects') }} group by all
)

select
    sources.* exclude (document_id),
    coalesce(length_chars, 0) as length_chars,
    coalesce(chunks.chunks, 0) as chunks,
    coalesce(pending_chunks, 0) as pending_chunks,
    cited_chunks / chunks.chunks as cited_share,
    coalesce(entities, 0) as entities,
    coalesce(edges, 0) as edges,
    coalesce(rejects.rejects, 0) as rejects
from {{ ref('stg_sources') }} as sources
left join chunks using (source_id)
left join facts using (source_id)
left join rejects using (source_id)
