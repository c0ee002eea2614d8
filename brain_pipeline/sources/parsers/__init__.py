"""The registry of parsers. A parser is named here and imported only when a file needs it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pkgutil import resolve_name

from brain_pipeline.schema.documents import Parsed


@dataclass(frozen=True)
class SourceFile:
    """What a parser is given."""

    path: str
    data: bytes
    language: str


@dataclass(frozen=True)
class Parser:
    format: str
    endings: tuple[str, ...]
    """In lower case, with the dot. The longest ending that a file's name has chooses its parser."""
    function: str
    """`module:name` of a function from `SourceFile` to `Parsed`, which raises `UnreadableSource` if it cannot."""

    def parse(self, file: SourceFile) -> Parsed:
        parsed: Parsed = resolve_name(self.function)(file)
        return parsed


BUILT_IN = (
    Parser("markdown", (".md", ".markdown", ".mdown", ".mkd", ".mdx"), f"{__name__}.markdown:parse"),
    Parser("graph", (".graph.jsonl",), f"{__name__}.graph_records:parse"),
    Parser("text", (".txt", ".text"), f"{__name__}.text:parse"),
)


class Parsers:
    def __init__(self, extra: Iterable[Parser] = ()) -> None:
        """A domain's own parsers take an ending from the built-in ones."""
        self._by_ending = {ending: parser for parser in (*BUILT_IN, *extra) for ending in parser.endings}

    def for_path(self, path: str) -> Parser | None:
        name = path.rpartition("/")[2].lower()
        dot = name.find(".")
        while dot >= 0:
            if parser := self._by_ending.get(name[dot:]):
                return parser
            dot = name.find(".", dot + 1)
        return None
