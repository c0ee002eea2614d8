"""The registry of parsers. A parser is named here and imported only when a file needs it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pkgutil import resolve_name

from brain_pipeline.config.sections.sources import ReadSettings
from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.archive import MB, too_large
from brain_pipeline.sources.dated_headings import with_days
from brain_pipeline.sources.decode import decode

CODE_ENDINGS = """.py .pyi .js .mjs .cjs .jsx .ts .tsx .java .kt .scala .go .rs .c .h .cc .cpp .hpp .cs .swift .rb
    .php .pl .lua .r .jl .ex .exs .dart .sh .bash .zsh .ps1 .sql"""


@dataclass(frozen=True)
class SourceFile:
    """What a parser is given."""

    path: str
    data: bytes
    language: str
    settings: ReadSettings = field(default_factory=ReadSettings)

    def text(self, warnings: list[str], *, declared: str | None = None, separators: str = "\n") -> str:
        """The file as text, whatever its encoding and line ends. `declared` is the encoding that it claims."""
        if len(self.data) > self.settings.max_text_mb * MB:
            raise too_large(len(self.data), "its text has", "max_text_mb", self.settings)
        return decode(self.data, self.language, warnings, self.settings.encoding or declared, separators)


@dataclass(frozen=True)
class Parser:
    format: str
    endings: tuple[str, ...]
    """In lower case, with the dot. The longest ending that a file's name has chooses its parser."""
    function: str
    """`module:name` of a function from `SourceFile` to `Parsed`, which raises `UnreadableSource` if it cannot."""
    isolated: bool = True
    """Whether it runs in a process of its own, where it may hang or crash. A large file is always read there."""

    def parse(self, file: SourceFile) -> Parsed:
        parsed: Parsed = resolve_name(self.function)(file)
        return with_days(parsed, file.path, file.language, file.settings.date_order)


BUILT_IN = (
    Parser("markdown", (".md", ".markdown", ".mdown", ".mkd", ".mdx"), f"{__name__}.markdown:parse", isolated=False),
    Parser("graph", (".graph.jsonl",), f"{__name__}.graph_records:parse"),
    Parser("text", (".txt", ".text", ".rst", ".org", ".adoc"), f"{__name__}.text:parse", isolated=False),
    Parser("csv", (".csv", ".tsv"), f"{__name__}.tabular:parse", isolated=False),
    Parser("json", (".json",), f"{__name__}.jsondata:parse", isolated=False),
    Parser("jsonl", (".jsonl", ".ndjson"), f"{__name__}.jsondata:parse_lines", isolated=False),
    Parser("code", tuple(CODE_ENDINGS.split()), f"{__name__}.code:parse"),
    Parser("html", (".html", ".htm", ".xhtml"), f"{__name__}.webpage:parse"),
    Parser("pdf", (".pdf",), f"{__name__}.pdf:parse"),
    Parser("epub", (".epub",), f"{__name__}.epub:parse"),
    Parser("docx", (".docx", ".docm"), f"{__name__}.docx:parse"),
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
