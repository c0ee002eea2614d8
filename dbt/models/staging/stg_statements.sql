select
    statements.* exclude (char_end),
    row_number() over (
        partition by thread_id
        order by statements.stated_on desc nulls last, statements.source_id desc, chunks.ordinal desc, char_start desc
    ) = 1 as is_latest,
    min(statements.stated_on) over (partition by thread_id) as first_stated_on,
    count(*) over (partition by thread_id) as times_stated
from {{ source('brain', 'statements') }} as statements
join {{ source('brain', 'chunks') }} as chunks using (chunk_id)
