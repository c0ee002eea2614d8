select
    day,
    purpose,
    model_id,
    prompt_version,
    count(*) as calls,
    count(*) filter (not succeeded) as failed_calls,
    count(*) filter (cost_usd is null) as unpriced_calls,
    sum(prompt_tokens)::bigint as prompt_tokens,
    sum(completion_tokens)::bigint as completion_tokens,
    sum(cost_usd) as cost_usd,
    median(latency_ms) as median_latency_ms
from {{ ref('stg_llm_calls') }}
group by all
order by all
