select
    *,
    published_at::date as day,
    row_number() over (partition by published_at::date order by published_at desc, snapshot_id desc) = 1 as ends_day
from {{ source('brain', 'runs') }}
