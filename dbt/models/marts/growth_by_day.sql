with days as (
    select
        day,
        count(*) as snapshots,
        {% for change in ['files_added', 'files_changed', 'files_removed'] %}
        sum({{ change }})::bigint as {{ change }},
        {% endfor %}
        {% for total in ['sources', 'chunks', 'nodes', 'edges'] %}
        max({{ total }}) filter (ends_day) as {{ total }},
        {% endfor %}
    from {{ ref('stg_runs') }}
    group by all
)

select
    *,
    nodes - lag(nodes, 1, 0) over (order by day) as nodes_gained,
    edges - lag(edges, 1, 0) over (order by day) as edges_gained
from days
order by day
