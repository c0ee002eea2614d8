"""A chat that WhatsApp exported, on Android (`14/02/2026, 18:03 - Ada: …`) or iOS (`[2/14/26, 6:03:09 PM] Ada: …`)."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, time
from pathlib import PurePosixPath

from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.dates import UndecidedDates, read_days, readings
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.messages import Passage, attached, joined, message, only_day, plain, unstyled
from brain_pipeline.sources.parsers.text import text_blocks

_DATE = r"(?P<date>\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})\.?"
_WORDS = r"[^\d\[\]\n:–-]{0,18}?"
"""Around the time, such as `klo`, `p. m.` or `下午`."""
_TIME = rf"(?P<before>{_WORDS})(?P<hour>[01]?\d|2[0-3])[:.h] ?(?P<minute>[0-5]\d)(?:[:.]\d\d)?(?P<after>{_WORDS})"
_LAYOUTS = [
    re.compile(rf"^[\u200e\u200f]?{layout}", re.MULTILINE)
    for layout in (rf"{_DATE}{_TIME} [-–] ", rf"\[{_DATE}{_TIME}\]:? ", rf"\[{_TIME}, {_DATE}\] ")
]
"""Android, iOS, and messages that were copied from the desktop app."""
_AFTERNOON = re.compile(r"\bp\.? ?m\b|nachm|afternoon|evening|abends|tarde|下午|晚上|中午|오후|午後|م", re.IGNORECASE)
_MORNING = re.compile(r"\ba\.? ?m\b|vorm|morning|morgens|mañana|manhã|madrugada|上午|凌晨|오전|午前|ص", re.IGNORECASE)
_NIGHT = re.compile(r"night|nachts|noche|noite", re.IGNORECASE)
_SPEAKER = re.compile(r'([^:\n"“”]{1,80}):(?:\s|\Z)')
_LOG_LEVEL = re.compile(r"\b(?:INFO|DEBUG|WARN|WARNING|ERROR)\b")
_DIRECTION = re.compile(r"[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_A_FILE = r"[^()\n]*(?i:\bfil(?:e|en)?\b|fich|datei|ar[cq][hu]ivo|bestand|plik|dosya|файл)"
_ATTACHED = re.compile(
    rf"<[^<>:\n]{{1,20}}: ([^<>\n]+\.\w{{2,5}})>"
    rf"|\A(?=\S*-WA\d+\.|[^\n]*\({_A_FILE})([^\n/]{{1,200}}\.\d?[^\W\d]\w{{1,4}}) \([^()\n]{{1,30}}\)$",
    re.MULTILINE,
)
"""iOS, and Android's `plan.pdf (file attached)`, which people's own words can resemble."""
_NOT_SAID = re.compile(
    r"<[^<>\n=/]{0,30}(?: [^<>\n=/]{1,30}|[^\x00-\x7f])>|null"
    r"|(?:image|video|audio|sticker|GIF|document|Contact card) omitted"
    r"|(?:This message was|You) deleted(?: this message)?\.?"
)
_EDITED = re.compile(r" ?(?:\u200e<[^<>\n:]{1,50}>|<This message was edited>)\s*\Z")
_ENCRYPTION = re.compile(r"end-to-end|ende-zu-ende|extremo a extremo|bout en bout|ponta a ponta", re.IGNORECASE)
_APP_MARK = "\u200e"
"""iOS sets it before whatever the app wrote, in any language."""
_MAX_PLACEHOLDER_WORDS = 5


def is_whatsapp(path: str, head: str) -> bool:
    """Other text has dated lines too, so it must be named as an export is, or begin with people talking."""
    headers = list(_layout(head).finditer(head))
    if not headers or "whatsapp" in path.lower() or path.endswith("_chat.txt"):
        return bool(headers)
    speakers = [found[1] for header in headers if (found := _SPEAKER.match(head, header.end()))]
    opens = head.count("\n", 0, headers[0].start()) < 5
    return opens and 2 * len(speakers) >= len(headers) and not any(map(_LOG_LEVEL.search, speakers))


def parse(file: SourceFile) -> Parsed:
    parsed = Parsed([], title=_title(file.path))
    text = file.long_text(parsed.warnings)
    headers = [(found.span(), found["date"], _clock(found)) for found in _layout(text[:10_000]).finditer(text)]
    starts = [start for (start, _), *_ in headers] + [len(text)]
    parsed.blocks += text_blocks(text[: starts[0]])
    days = _days([written for _, written, _ in headers], file, parsed.warnings)
    for ((_, start), written, clock), end, day in zip(headers, starts[1:], days, strict=True):
        speaker, said = _read(text[start:end].strip(" \n"))
        blocks = message(speaker, said, day) if speaker else [Block(said.text, marks=said.marks)] if said.text else []
        parsed.blocks += (replace(block, day=day, clock=clock, section="" if day else written) for block in blocks)
    parsed.stated_on = only_day(parsed.blocks)
    return parsed


def _layout(head: str) -> re.Pattern[str]:
    """That of the first message. A line in another layout was pasted into a message."""
    return min(_LAYOUTS, key=lambda layout: found.start() if (found := layout.search(head)) else len(head))


def _title(path: str) -> str | None:
    """On iOS the text is always `_chat.txt`, and its zip has the chat's name."""
    file = PurePosixPath(path)
    return file.parent.name.removesuffix(".zip") if file.stem == "_chat" else None


def _clock(header: re.Match[str]) -> time:
    hour, words = int(header["hour"]), f"{header['before']} {header['after']}"
    if _AFTERNOON.search(words) or (_NIGHT.search(words) and 6 < hour < 12):
        hour = hour % 12 + 12
    elif hour == 12 and (_MORNING.search(words) or _NIGHT.search(words)):
        hour = 0
    return time(hour, int(header["minute"]))


def _days(written: Sequence[str], file: SourceFile, warnings: list[str]) -> Sequence[date | None]:
    """Where no number is over 12, it may still be that only one reading keeps the messages in their order."""
    try:
        return read_days(written, file.settings.date_order, file.language)
    except UndecidedDates as doubt:
        options = {each: readings(each) for each in dict.fromkeys(written)}
        possible = [[found.get(order, date.min) for found in options.values()] for order in ("dmy", "mdy")]
        in_order = [days for days in possible if date.min not in days and days == sorted(days)]
        if len(in_order) == 1:
            return list(map(dict(zip(options, in_order[0], strict=True)).get, written))
        warnings.append(f"its messages have no day: {doubt}")
        return [None] * len(written)


def _read(entry: str) -> tuple[str, Passage]:
    """The speaker is empty for a notice, such as that someone joined."""
    found = _SPEAKER.match(entry)
    speaker, body = (_DIRECTION.sub("", found[1]).strip("~ "), entry[found.end() :]) if found else ("", entry)
    is_the_apps = body.startswith(_APP_MARK) or not speaker
    body = _DIRECTION.sub("", _EDITED.sub("", body)).strip()
    files = [one or other for one, other in _ATTACHED.findall(body)]
    body = _ATTACHED.sub("", body).strip() if files else body
    first, _, rest = body.partition("\n")
    if _NOT_SAID.fullmatch(first) or (is_the_apps and _ENCRYPTION.search(first)):
        body = rest  # A picture's caption.
    elif is_the_apps and speaker and not files and ":" not in body and "\n" not in body:
        speaker, body = "", body if len(body.split()) > _MAX_PLACEHOLDER_WORDS else ""
    return speaker, joined([attached(files), plain(unstyled(body))], " ")
