{# Fails for each combination of the columns that stands in two rows. Nulls count as equal. #}
{% test unique_key(model, columns) %}

select {{ columns | join(', ') }}, count(*) as copies
from {{ model }}
group by all
having count(*) > 1

{% endtest %}
