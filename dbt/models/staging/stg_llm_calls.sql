select
    started_at::date as day,
    purpose,
    model_id,
    prompt_version,
    outcome = 'ok' as succeeded,
    latency_ms,
    prompt_tokens,
    completion_tokens,
    cost_usd
from {{ source('brain', 'llm_calls') }}
