select source_id, chunk_id, reason, model_id, prompt_version
from {{ source('brain', 'rejects') }}
