from brain_pipeline.core.documented import Documented


class Parent(Documented):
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
