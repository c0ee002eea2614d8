select chunk_id, source_id, stated_on, length(text) as length_chars, recipe_id is null as is_pending
from {{ source('brain', 'chunks') }}
