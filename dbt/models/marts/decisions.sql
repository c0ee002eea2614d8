with statements as (
    select * from {{ ref('stg_statements') }} where kind = 'decision'
)

select
    latest.thread_id as decision_id,
    latest.statement_id,
    latest.quote,
    latest.context,
    latest.topic_id,
    coalesce(latest.heading, topic.name) as topic,
    latest.speaker_id,
    speaker.name as speaker,
    latest.first_stated_on,
    latest.stated_on as last_stated_on,
    latest.times_stated,
    latest.status,
    successor.thread_id as superseded_by,
    latest.closed_on,
    latest.closed_quote,
    sources.path,
    latest.confidence
from statements as latest
join {{ ref('stg_sources') }} as sources using (source_id)
left join statements as successor on successor.statement_id = latest.closed_by
left join {{ ref('stg_entities') }} as topic on topic.entity_id = latest.topic_id
left join {{ ref('stg_entities') }} as speaker on speaker.entity_id = latest.speaker_id
where latest.is_latest
