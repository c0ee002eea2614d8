{# Fails if a join lost or repeated rows: the column must add up to the number of rows in another model,
   or to the number of those of one `kind`. #}
{% test same_total(model, column_name, rows_of, kind=none) %}

select coalesce(sum({{ column_name }}), 0) as total
from {{ model }}
having total != (select count(*) from {{ rows_of }}{% if kind %} where kind = '{{ kind }}'{% endif %})

{% endtest %}
