-- Graph records share a chunk only because their lines are near each other.
with named as (
    select distinct entity_id, name, chunk_id, source_id
    from {{ ref('stg_evidence') }}
    join {{ ref('stg_entities') }} on entity_id = subject_id
    join {{ ref('stg_sources') }} using (source_id)
    where chunk_id is not null and format != 'graph'
),

counted as (
    select *, count(*) over (partition by entity_id) as own_chunks from named
),

pairs as (
    select
        one.entity_id,
        one.name,
        other.entity_id as other_id,
        other.name as other_name,
        one.own_chunks + other.own_chunks as both_chunks,
        count(*) as chunks,
        count(distinct one.source_id) as sources
    from counted as one
    join counted as other on one.chunk_id = other.chunk_id and one.entity_id < other.entity_id
    group by all
)

select * exclude (both_chunks), chunks / (both_chunks - chunks) as jaccard from pairs
