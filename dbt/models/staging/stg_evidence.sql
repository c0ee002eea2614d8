select subject_id, source_id, chunk_id, quote is not null as is_quoted, confidence, model_id, prompt_version
from {{ source('brain', 'evidence') }}
