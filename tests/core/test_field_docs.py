from brain_pipeline.core.field_docs import DocumentedModel


class Parent(DocumentedModel):
    """Its own docstring describes no field."""

    first: int
    """Inherited."""
    bare: int


class Child(Parent):
    inner: Parent
    """Two
    lines."""


def test_a_schema_has_each_fields_docstring():
    schema = Child.model_json_schema()
    described = {name: field.get("description") for name, field in schema["properties"].items()}
    assert described == {"first": "Inherited.", "bare": None, "inner": "Two\nlines."}
    assert schema["$defs"]["Parent"]["properties"]["first"]["description"] == "Inherited."
