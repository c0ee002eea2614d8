"""Mail: `.eml`, mailboxes and Outlook's `.msg`. Each mail is a message, followed by its attachments' text."""

import codecs
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from lxml.html import tostring

from brain_pipeline.core.errors import UnreadableSource, describe
from brain_pipeline.core.hashing import digest_bytes
from brain_pipeline.core.plurals import counted
from brain_pipeline.schema.documents import URL, Block, Parsed
from brain_pipeline.sources.archive import COMPOUND_FILE
from brain_pipeline.sources.dates_in_text import sure_day
from brain_pipeline.sources.parsers import IMAGE, Parsers, SourceFile
from brain_pipeline.sources.parsers.html_blocks import html_blocks, load_html
from brain_pipeline.sources.parsers.mail.mime import read_mime, split_mailbox
from brain_pipeline.sources.parsers.mail.model import Mail, name_in
from brain_pipeline.sources.parsers.mail.quoting import Part, is_reply, split_body
from brain_pipeline.sources.parsers.messages import (
    Passage,
    attached,
    heading_over,
    joined,
    message,
    of_blocks,
    only_day,
    plain,
    with_links,
)
from brain_pipeline.sources.parsers.text import SECTION_SEPARATOR, unwrap
from brain_pipeline.sources.pictures import NoText
from brain_pipeline.sources.tables import labelled_row

UNKNOWN_SENDER = "Unknown sender"
MAX_WARNINGS = 20
MAX_DEPTH = 5
"""Of mail that is attached to mail."""
MAX_QUOTED = 100
"""The mails that are read from one reply's quotes."""

_STRUCK = re.compile(r"<(?:s|strike|del)[\s>]|line-through", re.IGNORECASE)
_INDENT = re.compile(r"^(?!.*border-left).*border: ?none", re.IGNORECASE)
"""Gmail indents the sender's own words with a `blockquote` that has no bar beside it."""
_PREFIXES = re.compile(r"^(?:(?:re|aw|sv|antw)(?:\[\d+\])? ?: *)+", re.IGNORECASE)
_ENCRYPTED = "it is encrypted. Save a decrypted copy, or list it in .brainignore."


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([])
    if file.data.startswith(COMPOUND_FILE):
        from brain_pipeline.sources.parsers.mail.outlook import read_msg

        mail = read_msg(file.data, parsed.warnings)
    else:
        mail = read_mime(_bytes_of(file), file, parsed.warnings)
    if mail.is_encrypted:
        raise UnreadableSource(_ENCRYPTED)
    sent_at = file.local(mail.sent_at)
    parsed.blocks = _Writer(file, parsed.warnings).blocks(mail, "")
    parsed.title, parsed.stated_on = mail.subject, sent_at and sent_at.date()
    stated = {"author": mail.sender, "from": mail.address, "to": mail.recipients.get("To")}
    parsed.properties = {name: value for name, value in stated.items() if value}
    return parsed


def parse_mailbox(file: SourceFile) -> Parsed:
    parsed, seen, left_out = Parsed([]), set(), Counter[str]()
    writer = _Writer(file, parsed.warnings)
    mails: list[tuple[str, list[Block]]] = []
    for number, data in enumerate(split_mailbox(_bytes_of(file)), start=1):
        try:
            mail = read_mime(data, file, parsed.warnings)
            if mail.is_discarded or mail.is_encrypted:
                left_out["encrypted" if mail.is_encrypted else "deleted or spam"] += 1
            elif not mail.message_id or (mail.message_id, mail.sent_at) not in seen:
                seen.add((mail.message_id, mail.sent_at))
                subject = _PREFIXES.sub("", mail.subject)
                mails.append((subject, writer.blocks(mail, subject or f"message {number}")))
        except Exception as error:  # Whatever is wrong with one mail must not cost the mailbox.
            parsed.warnings.append(f"its message {number} was left out: {_cause(error)}")
    if parsed.warnings and not mails and not left_out:
        raise UnreadableSource("it holds no mail that can be read. Export it again, or list it in .brainignore.")
    for subject, blocks in mails:
        if blocks := [block for block in blocks if not writer.is_a_copy(block)]:
            before = parsed.blocks[-1] if parsed.blocks else None
            if subject and not (before and (before.section, before.day) == (subject, blocks[0].day)):
                parsed.blocks.append(heading_over(subject, blocks[0]))
            parsed.blocks += blocks
    warnings = list(dict.fromkeys(parsed.warnings))
    if len(warnings) > MAX_WARNINGS:
        warnings[MAX_WARNINGS:] = [f"it has {len(warnings) - MAX_WARNINGS:,} more warnings like these."]
    parsed.warnings = warnings + [f"{counted(n, 'message')} left out as {why}." for why, n in left_out.items()]
    parsed.stated_on = only_day(parsed.blocks)
    return parsed


def _bytes_of(file: SourceFile) -> bytes:
    """An editor that saves a mail may add a byte order mark, write UTF-16, or change its line ends."""
    if file.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return file.long_text([]).encode()
    data = file.data.removeprefix(codecs.BOM_UTF8)
    return data if b"\n" in data else data.replace(b"\r", b"\n")


class _Writer:
    """Turns mail into blocks. It remembers the words and attachments that it has seen in the file."""

    def __init__(self, file: SourceFile, warnings: list[str]) -> None:
        self._file, self._warnings, self._parsers = file, warnings, Parsers([IMAGE] if file.ocr else [])
        self._attachments: set[str] = set()
        self._originals: set[str] = set()
        self._forwarded: dict[int, tuple[Block, str]] = {}

    def blocks(self, mail: Mail, section: str, *, is_enclosed: bool = False) -> list[Block]:
        at, sender = self._file.local(mail.sent_at), mail.sender or UNKNOWN_SENDER
        replies = is_reply(mail.subject, mail.answers_another)
        levels = self._missing_levels(mail)
        text, links = _body(mail, is_reply=replies, levels=levels)
        own, *forwarded = split_body(text, is_reply=replies, levels=levels)
        said = joined([_passage(own, links), attached(name for name, _ in mail.files)])
        blocks = message(sender, said if said.text or forwarded or mail.enclosed else plain(mail.subject), at, section)
        if is_enclosed:
            self._forwarded |= {id(block): (block, _words(own)) for block in blocks}
        else:
            self._originals.add(_words(own))
        row = labelled_row(((field, ", ".join(names)) for field, names in mail.recipients.items()), None, section)
        if blocks and row.text:
            blocks.append(replace(row, day=blocks[0].day, clock=blocks[0].clock))
        for part in forwarded:
            author = name_in(part.sender or "") or UNKNOWN_SENDER
            day = sure_day(part.date, self._file.language, self._file.settings.date_order)
            for block in message(author, _passage(part, links), day or at, section):
                self._forwarded[id(block)] = block, _words(part)
                blocks.append(block)
        for inner in mail.enclosed:
            blocks += self.blocks(inner, section, is_enclosed=True)
        for name, data in mail.files:
            blocks += self._attachment(name, data, section, at)
        return blocks

    def is_a_copy(self, block: Block) -> bool:
        """Whether it is a forwarded or quoted mail whose words the file has given. Ask once, after all were written."""
        _, words = self._forwarded.get(id(block), (None, ""))
        is_known = words in self._originals
        self._originals.add(words)
        return bool(words) and is_known

    def _missing_levels(self, mail: Mail) -> int:
        """How many of the mails that it quotes are nowhere else. A header may name only the last few of a thread."""
        present = (level for level, key in enumerate(mail.thread) if key not in self._file.missing)
        return min(next(present, MAX_QUOTED), MAX_QUOTED) if mail.thread else 0

    def _attachment(self, name: str, data: bytes, section: str, at: datetime | None) -> list[Block]:
        parser, content_hash = self._parsers.for_file(name, data), digest_bytes(data)
        if parser is None or content_hash in self._attachments:
            return []
        self._attachments.add(content_hash)
        try:
            if self._file.depth >= MAX_DEPTH:
                raise UnreadableSource(f"it lies more than {MAX_DEPTH} attachments deep. Save it as a file of its own.")
            parsed = parser.parse(replace(self._file, path=name, data=data, depth=self._file.depth + 1))
        except NoText:
            return []
        except Exception as error:  # Whatever one attachment does to its parser must not cost the mailbox.
            self._warnings.append(f"its attachment {name} was not read: {_cause(error)}")
            return []
        self._warnings += (f"in its attachment {name}, {warning}" for warning in parsed.warnings)
        day = parsed.stated_on or (at and at.date())
        blocks = [
            replace(b, section=SECTION_SEPARATOR.join(filter(None, [section, name, b.section])), day=b.day or day)
            for b in parsed.blocks
        ]
        if parsed.title and blocks and blocks[0].text != parsed.title:
            blocks.insert(0, heading_over(parsed.title, blocks[0]))
        return blocks


def _cause(error: Exception) -> str:
    """A missing library, or a lack of memory, is no fault of one part, and is raised again."""
    if isinstance(error, ImportError | MemoryError):
        raise error
    return str(error) if isinstance(error, UnreadableSource) else f"its parser failed ({describe(error)})."


def _body(mail: Mail, *, is_reply: bool, levels: int) -> tuple[str, list[tuple[str, str]]]:
    """Its text, and its links' words and addresses. The plain part cannot show which words are struck."""
    if not mail.html or (mail.text.strip() and not _STRUCK.search(mail.html)):
        return mail.text, []
    page = load_html(mail.html)
    for quote in reversed(page.xpath("//blockquote") if is_reply else ()):
        if quote.get("type") == "cite" or not _INDENT.search(quote.get("style", "")):
            inner = html_blocks(load_html(tostring(quote, encoding=str, with_tail=False))) if levels else ()
            words = of_blocks(block for _, block in inner).text
            quote.clear(keep_tail=True)
            quote.tag, quote.text = "pre", "\n".join(f"> {line}" for line in words.split("\n"))
    text, marks = of_blocks(block for _, block in html_blocks(page))
    return text, [(text[mark.char_start : mark.char_end], mark.target or "") for mark in marks if mark.kind == URL]


def _passage(part: Part, links: Iterable[tuple[str, str]]) -> Passage:
    paragraphs = re.split(r"\n{2,}", part.text)
    return with_links(plain("\n\n".join(map(unwrap, paragraphs))), links)


def _words(part: Part) -> str:
    return digest_bytes("".join(part.text.split()).encode(errors="replace")) if part.text else ""
