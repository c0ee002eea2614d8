select edge_id, edge_type, from_node, to_node
from {{ source('brain', 'edges') }}
