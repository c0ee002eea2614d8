select
    latest.thread_id as task_id,
    latest.statement_id,
    latest.quote,
    latest.context,
    latest.topic_id,
    coalesce(latest.heading, topic.name) as topic,
    latest.owner_id,
    coalesce(owners.name, latest.owner_name) as owner,
    latest.first_stated_on,
    latest.stated_on as last_stated_on,
    latest.times_stated,
    latest.due_on,
    latest.status,
    latest.closed_on,
    latest.closed_on - latest.first_stated_on as days_to_close,
    latest.closed_quote,
    sources.path,
    latest.confidence
from {{ ref('stg_statements') }} as latest
join {{ ref('stg_sources') }} as sources using (source_id)
left join {{ ref('stg_entities') }} as topic on topic.entity_id = latest.topic_id
left join {{ ref('stg_entities') }} as owners on owners.entity_id = latest.owner_id
where latest.kind = 'task' and latest.is_latest
