"""The registry of parsers. A parser is named here and imported only when a file needs it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pkgutil import resolve_name
from zoneinfo import ZoneInfo

from brain_pipeline.config.sections.sources import ReadSettings
from brain_pipeline.schema.documents import Parsed
from brain_pipeline.sources.archive import MB, too_large
from brain_pipeline.sources.dated_headings import with_days
from brain_pipeline.sources.decode import decode
from brain_pipeline.sources.pictures import Ocr

CODE_ENDINGS = """.py .pyi .js .mjs .cjs .jsx .ts .tsx .java .kt .scala .go .rs .c .h .cc .cpp .hpp .cs .swift .rb
    .php .pl .lua .r .jl .ex .exs .dart .sh .bash .zsh .ps1 .sql"""
HEAD_BYTES = 64 * 1024
"""How much of a file is looked at to tell an app's export from other files with its ending."""


@dataclass(frozen=True)
class SourceFile:
    """What a parser is given."""

    path: str
    data: bytes
    language: str
    settings: ReadSettings = field(default_factory=ReadSettings)
    timezone: str = "UTC"
    neighbours: Mapping[str, bytes] = field(default_factory=dict)
    """The other files of its export that it needs, by path."""
    depth: int = 0
    """How many mails it lies in, as an attachment."""
    ocr: Ocr | None = None
    """None if OCR is off."""
    missing: frozenset[str] = frozenset()
    """The ids of the mails that it answers and that no other file gives."""

    def text(self, warnings: list[str], *, declared: str | None = None, separators: str = "\n") -> str:
        """The file as text, whatever its encoding and line ends. `declared` is the encoding that it claims."""
        if len(self.data) > self.settings.max_text_mb * MB:
            raise too_large(len(self.data), "its text has", "max_text_mb", self.settings)
        return decode(self.data, self.language, warnings, self.settings.encoding or declared, separators)

    def long_text(self, warnings: list[str], *, separators: str = "\n") -> str:
        """As `text`, for formats in which years of messages make one file. Only the limit on a file's size holds."""
        return decode(self.data, self.language, warnings, self.settings.encoding, separators)

    def local(self, moment: datetime | None) -> datetime | None:
        """A time in `brain.timezone`, for `Block.of_message`. One without a zone stays as it is."""
        return moment.astimezone(ZoneInfo(self.timezone)) if moment and moment.tzinfo else moment


@dataclass(frozen=True)
class Parser:
    format: str
    endings: tuple[str, ...]
    """In lower case, with the dot. The longest ending that a file's name has chooses its parser."""
    function: str
    """`module:name` of a function from `SourceFile` to `Parsed`, which raises `UnreadableSource` if it cannot."""
    isolated: bool = True
    """Whether it runs in a process of its own, where it may hang or crash. A large file is always read there."""
    recogniser: str | None = None
    """For an app's export: `module:name` of a function that tells it by its path and its first characters."""

    def recognises(self, path: str, head: str) -> bool:
        return bool(self.recogniser and resolve_name(self.recogniser)(path, head))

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
    Parser("sheet", (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), f"{__name__}.sheets:parse"),
    Parser("pptx", (".pptx", ".pptm"), f"{__name__}.slides:parse"),
    Parser("notebook", (".ipynb",), f"{__name__}.notebook:parse"),
    Parser("subtitles", (".vtt", ".srt"), f"{__name__}.subtitles:parse"),
    Parser("mail", (".eml", ".msg"), f"{__name__}.mail:parse"),
    Parser("mbox", (".mbox", ".mbx", "/mbox"), f"{__name__}.mail:parse_mailbox"),
    Parser("confluence", ("/entities.xml",), f"{__name__}.wikis.confluence_xml:parse"),
)
IMAGE = Parser("image", (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"), f"{__name__}.image:parse", False)
"""Only a brain with OCR has it, so that no other opens its photos."""
WITH_PICTURES = ("pdf", "image", "mail", "mbox")
"""The formats whose text depends on OCR."""


def _export(app: str, endings: str, module: str, function: str = "parse", *, isolated: bool = False) -> Parser:
    module = f"{__name__}.{module}"
    return Parser(app, tuple(endings.split()), f"{module}:{function}", isolated, f"{module}:is_{app}")


CHATGPT = _export("chatgpt", ".json", "chats.assistants", "parse_chatgpt")
CLAUDE = _export("claude", ".json", "chats.assistants", "parse_claude")
SLACK = _export("slack", ".json", "chats.slack")
EXPORTS = (
    CHATGPT,
    CLAUDE,
    SLACK,
    _export("whatsapp", ".txt", "chats.whatsapp"),
    _export("notion", ".md .csv .html", "wikis.notion", isolated=True),
    _export("confluence", ".html", "wikis.confluence", isolated=True),
    Parser("logseq", (".md", ".markdown"), f"{__name__}.wikis.logseq:parse", isolated=False),
)
"""Each takes the files that it recognises, or that their folder marks as its own, from a built-in parser."""


def head_of(data: bytes, size: int = HEAD_BYTES) -> str:
    """Good enough to match patterns in."""
    text = data[:size].decode(json.detect_encoding(data), errors="ignore")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Parsers:
    def __init__(self, extra: Iterable[Parser] = ()) -> None:
        """A domain's own parsers take an ending from the built-in ones."""
        self._by_ending = {ending: parser for parser in (*BUILT_IN, *extra) for ending in parser.endings}

    @property
    def endings(self) -> list[str]:
        return sorted(self._by_ending)

    def for_path(self, path: str) -> Parser | None:
        name = path.rpartition("/")[2].lower()
        if parser := self._by_ending.get(f"/{name}"):
            return parser
        dot = name.find(".")
        while dot >= 0:
            if parser := self._by_ending.get(name[dot:]):
                return parser
            dot = name.find(".", dot + 1)
        return None

    def for_file(self, path: str, data: bytes, export: str | None = None) -> Parser | None:
        """`export` is the format that its folder gives it."""
        parser = self.for_path(path)
        others = [other for other in EXPORTS if path.lower().endswith(other.endings)] if parser in BUILT_IN else []
        head = head_of(data) if others else ""
        return next((other for other in others if other.format == export or other.recognises(path, head)), parser)
