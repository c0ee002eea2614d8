"""The Jinja environment of the wiki. A brain's folder may come from someone else, so templates get no way to Python."""

from collections.abc import MutableMapping
from typing import Any

from jinja2 import BaseLoader, FileSystemBytecodeCache, StrictUndefined
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

from brain_pipeline.core.hashing import code_version


class Sandbox(SandboxedEnvironment):
    """Reads a row's column and calls a helper without the checks, which would take half of a page's time."""

    def __init__(self, loader: BaseLoader, helpers: dict[str, Any]) -> None:
        super().__init__(
            loader=loader,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            # Compiling costs more than an edit's pages. Code is cached in the user's temporary folder, not the brain.
            bytecode_cache=FileSystemBytecodeCache(pattern=f"brain-{code_version('wiki')}-%s"),
        )
        self.globals |= helpers
        self._helpers = set(map(id, helpers.values()))

    def getattr(self, obj: Any, attribute: str) -> Any:
        if type(obj) is dict and attribute in obj and not hasattr(dict, attribute):
            return obj[attribute]
        return super().getattr(obj, attribute)

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if id(function) not in self._helpers:
            return super().call(context, function, *args, **kwargs)
        kwargs.pop("_block_vars", None)
        kwargs.pop("_loop_vars", None)
        return function(*args, **kwargs)

    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """Each page copies them, which is slow for the chain of mappings that Jinja would make."""
        return {**self.globals, **(d or {})}
