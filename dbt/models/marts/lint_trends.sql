with days as (
    select day, findings from {{ ref('stg_runs') }} where ends_day
),

kinds as (
    select distinct unnest(json_keys(findings)) as kind from {{ ref('stg_runs') }}
),

-- Every kind on every day, so that one that was mended shows as 0.
counts as (
    select day, kind, coalesce((findings::map(varchar, bigint))[kind], 0) as findings
    from days
    cross join kinds
)

select *, findings - lag(findings, 1, 0) over (partition by kind order by day) as change
from counts
order by day, kind
