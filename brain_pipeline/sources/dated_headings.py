"""Gives blocks the day of the dated heading that they stand under, and a document its own day, in every format.

One file often holds a year of meetings. But a heading may also only talk about a day, as `Deadline: 30 June` does, and
that must not move the meeting. Its words say so, or its place: it is one agenda item of something that has a day.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import PurePosixPath

from brain_pipeline.schema.documents import SPEAKER, Block, Parsed
from brain_pipeline.sources.dates import UndecidedDates, read_days, readings
from brain_pipeline.sources.dates_in_text import WrittenDate, find_date

MAX_LINE_CHARS = 120
OPENING_BLOCKS = 8
"""How far below a title or heading a `Date:` line still gives its day."""
LETTERHEAD_BLOCKS = 3
FIRST_YEAR = 1970
"""An earlier date among other words is history that the heading tells of."""
NEW_YEAR_DAYS = 45
"""A date without a year that is this near to the one before follows it across New Year."""

_ANOTHER_DAY = re.compile(
    r"\b(?:deadlines?|due|until|till|expir\w+|next|upcoming|previous|approv\w+|planned|scheduled?|target|postponed|moved"
    r"|rescheduled|milestones?|roadmap|dates|effective|born|died|frist|nachste\w*|prochaine?|echeance|proxim[ao]|plazo)\b"
)
_LEADS_TO_ANOTHER_DAY = frozenset("by before after since to ends starts bis avant hasta".split())
_PREPOSITIONS = frozenset("on of for from".split())
_RECORD = re.compile(
    r"\b(?:meeting|minutes|notes?|agenda|call|stand ?up|sync|session|retro\w*|interview|diary|journal|log|entry|week"
    r"|update|report|held|letter|memo|hours)\b"
)
_LABEL = re.compile(r"(?:(?:meeting )?dated?(?: (?:and )?time| of meeting)?|when|held(?: on)?|datum|fecha|data)")
_YEAR = re.compile(r"(?<![\d.])(?:19|20)\d\d(?!\d)")
_NUMERIC_DATE = re.compile(r"(?<![\d/-])\d\d?([/-])\d\d?\1\d{4}\b")
_LINE_LEVEL = 99
"""A date line stands below every heading."""


@dataclass(eq=False)
class _Heading:
    """A heading, or a line that acts as one. The title is the root."""

    start: int
    level: int
    text: str
    written: WrittenDate | None
    parent: "_Heading | None" = None
    children: list["_Heading"] = field(default_factory=list)
    day: date | None = None
    is_labelled: bool = False
    """Whether its date is that of a `Date:` line below it."""

    def ancestors(self) -> Iterator["_Heading"]:
        above = self.parent
        while above:
            yield above
            above = above.parent


def with_days(parsed: Parsed, path: str, language: str = "en", date_order: str = "auto") -> Parsed:
    """Blocks that have a day, as messages do, keep it. A date that cannot be decided is a warning."""
    name = PurePosixPath(path).stem
    named = _own_date(name.replace("_", " ") if not name[:4].isdecimal() else name, language)
    title = _Heading(0, 0, parsed.title or "", _own_date(parsed.title or "", language) or named)
    headings = [title, *_headings(parsed.blocks, title, language)]
    if not any(heading.written for heading in headings):
        return parsed
    warnings = list(parsed.warnings)
    in_name = set(named.readings().values()) if named and named.has_year else set()
    stated = parsed.stated_on or (in_name.pop() if len(in_name) == 1 else None)
    _resolve(headings, parsed, path, _order_of(stated, headings) if date_order == "auto" else date_order, warnings)
    if title.day and parsed.stated_on and (title.written is named or not _names_a_record(title)):
        title.day = parsed.stated_on
    # `date` in the frontmatter is the day of what the note tells. `created` may be that of a long diary's first entry.
    if not title.day and "date" in parsed.properties and sum(bool(heading.day) for heading in headings) == 1:
        title.day = parsed.stated_on
    _drop_mentions(headings)
    dated = [heading for heading in headings if heading.day]
    opens = len(dated) == 1 and dated[0].start < (OPENING_BLOCKS if dated[0].level == _LINE_LEVEL else 1)
    own = stated or title.day or (dated[0].day if opens else None)
    days = _days(headings, len(parsed.blocks))
    blocks = [
        replace(block, day=day) if day and not block.day and (day != own or len(dated) > 1) else block
        for block, day in zip(parsed.blocks, days, strict=True)
    ]
    return replace(parsed, blocks=blocks, stated_on=own, warnings=warnings)


def _own_date(line: str, language: str) -> WrittenDate | None:
    """The date in a heading, unless its words say that it is the day of something else."""
    found = find_date(line, language) if len(line) <= MAX_LINE_CHARS else None
    if not found or not found.words:
        return found
    if found.text.endswith("/{}") or min(day.year for day in found.readings().values()) < FIRST_YEAR:
        return None
    before, leading = " ".join(found.before), found.before[-1] if found.before else ""
    if _ANOTHER_DAY.search(before) or leading in _LEADS_TO_ANOTHER_DAY or found.after[:1] == ("deadline",):
        return None
    return None if found.before[1:] and leading in _PREPOSITIONS and not _RECORD.search(before) else found


def _headings(blocks: Sequence[Block], title: _Heading, language: str) -> Iterator[_Heading]:
    current = title
    for number, block in enumerate(blocks):
        if block.day or block.kind == "code":
            continue
        if block.kind == "heading":
            level = block.level or _LINE_LEVEL - 1
            parent = next(each for each in (current, *current.ancestors()) if each.level < level)
            current = _Heading(number, level, block.text, _own_date(block.text, language), parent)
            parent.children.append(current)
            yield current
            continue
        labelled = _labelled_date(blocks, number, language) if block.kind != "row" or number < OPENING_BLOCKS else None
        is_opening = number - current.start < OPENING_BLOCKS and not current.children
        if labelled and is_opening and not current.is_labelled:
            if not current.written and not _ANOTHER_DAY.search(current.text.lower()):
                current.written, current.is_labelled = labelled, True
        elif written := labelled or _date_line(blocks, number, language):
            # Where the first of several `Date:` lines dated the title, the others are its equals.
            line = _Heading(number, _LINE_LEVEL, block.text, written, current, is_labelled=bool(labelled))
            current.children.append(line)
            yield line


def _labelled_date(blocks: Sequence[Block], number: int, language: str) -> WrittenDate | None:
    """`Date: 3 March 2026`. In a row it counts only if the table is a form, and not a list of dates."""
    block = blocks[number]
    if block.kind == "row" and any(other.text[:5] == block.text[:5] for other in blocks[number + 1 : number + 2]):
        return None
    if block.kind == "row" and (block.text.count(" | ") + block.text.count(": ") > 1 or block.prefix):
        return None
    for line in block.text.split("\n", OPENING_BLOCKS)[:OPENING_BLOCKS]:
        label, *value = re.split(r":+| \| ", line[:MAX_LINE_CHARS], maxsplit=1)
        if value and _LABEL.fullmatch(" ".join(re.findall(r"\w+", label.lower()))):
            found = find_date(value[0], language)
            return replace(found, after=()) if found and not found.before and not _is_message(block) else None
    return None


def _date_line(blocks: Sequence[Block], number: int, language: str) -> WrittenDate | None:
    """A date that stands alone or in a bold line above some text, or in a list item that has items below it."""
    block, following = blocks[number], blocks[number + 1] if number + 1 < len(blocks) else None
    line, _, rest = block.text.partition("\n")
    if block.kind == "row" or len(line) > MAX_LINE_CHARS or not (found := _own_date(line, language)):
        return None
    if block.kind == "item":
        heads_text = bool(following and following.prefix.startswith(" ")) and not block.prefix.startswith(" ")
    else:
        heads_text = bool(rest or (following and not _is_bare_date(following, language)))
    is_bold = any(m.kind == "strong" and m.char_start == 0 and m.char_end >= len(line.rstrip(":")) for m in block.marks)
    # Where nothing is marked as a heading, `Board meeting, 3 March 2026` stands among the first lines.
    is_named = not found.before or _RECORD.search(" ".join(found.before))
    is_letterhead = number < LETTERHEAD_BLOCKS and found.has_year and is_named and len(found.after) <= 3
    is_heading = is_bold or not found.words or (is_letterhead and not line.endswith((".", "!", "?")))
    is_announced = number and blocks[number - 1].text.endswith(":")
    return found if heads_text and is_heading and not is_announced and not _is_message(block) else None


def _is_bare_date(block: Block, language: str) -> bool:
    found = _own_date(block.text, language)
    return bool(found and not found.words)


def _is_message(block: Block) -> bool:
    return any(mark.kind == SPEAKER for mark in block.marks)


def _order_of(stated: date | None, headings: list[_Heading]) -> str:
    """The order of day and month under which a heading repeats the day in the file's name or frontmatter."""
    written = [heading.written for heading in headings if heading.written and heading.written.has_year]
    orders = [{order for order, day in found.readings().items() if day == stated} for found in written]
    deciding = {order for fitting in orders if len(fitting) == 1 for order in fitting}
    return deciding.pop() if len(deciding) == 1 else "auto"


def _resolve(headings: list[_Heading], parsed: Parsed, path: str, date_order: str, warnings: list[str]) -> None:
    """Set each heading's day: the file decides the order of day and month, and supplies missing years."""
    written = [(heading, heading.written) for heading in headings if heading.written]
    spellings = [found.text.format(2000) for _, found in written]
    # The text's other dates, and weekdays, may decide what the headings leave open.
    texts = [parsed.title or "", *(block.text for block in parsed.blocks)]
    evidence = [each[0] for text in texts for each in _NUMERIC_DATE.finditer(text)]
    for _, found in written:
        fitting = {
            order for order, day in found.readings().items() if found.has_year and day.weekday() == found.weekday
        }
        date_order = fitting.pop() if len(fitting) == 1 else date_order
    try:
        days = _read_days(spellings, evidence, date_order)
    except UndecidedDates as doubt:
        warnings.append(f"some of its headings were not read as dates: {doubt}")
        days = [each.pop() if len(each := set(readings(text).values())) == 1 else None for text in spellings]
    whole = [day for (_, found), day in zip(written, days, strict=True) if day and found.has_year]
    before = None
    for (heading, found), day in zip(written, days, strict=True):
        if day and not found.has_year:
            day = _in_its_year(day, heading, path, before, next(iter(whole), parsed.stated_on))
        heading.day, before = day, day or before


def _read_days(spellings: list[str], evidence: list[str], date_order: str) -> list[date | None]:
    try:
        return read_days(spellings, date_order)
    except UndecidedDates:
        return read_days(spellings + evidence, date_order)[: len(spellings)]


def _in_its_year(day: date, heading: _Heading, path: str, before: date | None, known: date | None) -> date | None:
    """The year is that of a heading above, of the title or of the path, else the one nearest to the file's dates."""
    near = before or known
    options = [each for step in (-1, 0, 1) if near and (each := _moved(day, near.year + step))]
    nearest = min(options, key=lambda each: abs(each - near)) if near and options else None
    for above in heading.ancestors():
        if above.parent and len(years := set(_YEAR.findall(above.text))) == 1 and not above.day:
            return _moved(day, int(years.pop()))
    if before and nearest and abs(nearest - before).days <= NEW_YEAR_DAYS:
        return nearest
    title = [heading, *heading.ancestors()][-1]
    for text in () if title.day else (title.text, *reversed(path.split("/"))):
        if stated := _YEAR.findall(text):
            return nearest if before and re.search(r"\d{4}[-–/](?:20)?[2-9]\d\b", text) else _moved(day, int(stated[0]))
    return nearest


def _moved(day: date, year: int) -> date | None:
    try:
        return day.replace(year=year)
    except ValueError:  # 29 February.
        return None


def _drop_mentions(headings: list[_Heading]) -> None:
    """Take the day from headings whose place shows that they only talk about it."""
    series = {each for heading in headings for each in _series(heading.children)}
    for heading in headings[1:]:
        if heading.day and not _dates_its_text(heading, is_in_series=heading in series):
            heading.day = None
    dated = [heading for heading in headings[1:] if heading.day]
    usual = Counter(map(_wording, dated))
    for before, heading, after in zip(dated, dated[1:], dated[2:], strict=False):
        days = [each.day for each in (before, heading, after) if each.day]
        is_odd = _wording(heading) and usual[_wording(heading)] == 1 and _wording(before) == _wording(after)
        if is_odd and days not in (sorted(days), sorted(days, reverse=True)):
            heading.day = None


def _series(siblings: list[_Heading]) -> list[_Heading]:
    dated = [heading for heading in siblings if heading.day]
    return dated if len(dated) > max(1, len(siblings) / 2) else []


def _wording(heading: _Heading) -> tuple[str, ...]:
    return heading.written.words if heading.written else ()


def _names_a_record(heading: _Heading) -> bool:
    return not _wording(heading) or bool(_RECORD.search(" ".join(_wording(heading))))


def _dates_its_text(heading: _Heading, *, is_in_series: bool) -> bool:
    for above in heading.ancestors():
        if above.day:
            if heading.is_labelled or heading.level == _LINE_LEVEL:
                is_direct = above is heading.parent
                return is_direct and (is_in_series or (above.is_labelled and heading.is_labelled))
            return is_in_series or _wording(heading) in ((), _wording(above))
        if _ANOTHER_DAY.search(above.text.lower()):
            return False
    return True


def _days(headings: list[_Heading], count: int) -> list[date | None]:
    """Each block's day. It lasts until a heading that is not below the dated one, unless the file is laid out flat."""
    last = max((heading.start for heading in headings if heading.day), default=0)
    repeats = Counter(heading.text.casefold() for heading in headings)
    # Date lines head all that is below the heading under which the first of them stands.
    lines = (
        heading.parent.level for heading in headings if heading.day and heading.level == _LINE_LEVEL and heading.parent
    )
    line_level = next(lines, 0) + 1 / 2
    days: list[date | None] = []
    dated, is_flat = headings[0], False
    for heading in headings[1:]:
        days += [dated.day] * (heading.start - len(days))
        level = line_level if dated.level == _LINE_LEVEL else dated.level
        if heading.day:
            dated = heading
        elif heading.level <= level:
            # Agenda items are often at the level of their meeting's own heading.
            is_flat |= heading.level == level and (heading.start < last or heading.start == dated.start + 1)
            if not (is_flat and heading.level == level) and repeats[heading.text.casefold()] == 1:
                dated = next((above for above in heading.ancestors() if above.day), headings[0])
    return days + [dated.day] * (count - len(days))
