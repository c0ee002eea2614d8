select edge_id, ordinal, label, valid_from, valid_until, has_ended, first_stated_on, last_stated_on, source_id, quote
from {{ source('brain', 'edge_periods') }}
join {{ source('brain', 'period_sources') }} using (edge_id, ordinal)
