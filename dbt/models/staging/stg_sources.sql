select
    source_id,
    canonical_id as document_id,
    folder,
    path,
    origin,
    title,
    format,
    status,
    error,
    size_bytes,
    stated_on,
    day as first_seen_on
from {{ source('brain', 'sources') }}
