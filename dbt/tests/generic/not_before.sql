{# Fails for each row in which the column's day is earlier than another column's. #}
{% test not_before(model, column_name, other) %}

select {{ column_name }}, {{ other }} from {{ model }} where {{ column_name }} < {{ other }}

{% endtest %}
