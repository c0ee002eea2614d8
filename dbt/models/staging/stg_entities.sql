select canonical_id as entity_id, node_type as entity_type, name, aliases, properties, confidence, low_confidence
from {{ source('brain', 'nodes') }}
anti join {{ source('brain', 'sources') }} using (canonical_id)
