"""Models whose fields are described by their docstrings, which are read only when a description is wanted.

Pydantic's `use_attribute_docstrings` reads them at import, which took a third of the time of `brain status`.
"""

import ast
import inspect
import textwrap
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, GetJsonSchemaHandler


class DocumentedModel(BaseModel):
    @classmethod
    def meanings(cls) -> dict[str, str]:
        """The docstring of each field that has one, inherited fields included."""
        found = {}
        for base in reversed(cls.__mro__):
            if issubclass(base, DocumentedModel) and not base.__pydantic_generic_metadata__["origin"]:
                (definition,) = ast.parse(textwrap.dedent(inspect.getsource(base))).body
                for pair in pairwise(ast.iter_child_nodes(definition)):
                    match pair:
                        case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                            found[name] = inspect.cleandoc(text)
        return found

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler, /) -> dict[str, Any]:
        schema, meanings = handler(core_schema), cls.meanings()
        properties = handler.resolve_ref_schema(schema).get("properties", {})
        for name, field in cls.model_fields.items():
            if name in meanings and (key := field.serialization_alias or name) in properties:
                properties[key]["description"] = meanings[name]
        return schema
