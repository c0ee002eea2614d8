"""Reads the lists of those present at a meeting, and of those who sent regrets, whatever their layout.

A line such as "Attendees" or "Regrets:" opens a list. Its entries follow on that line, or as items, rows or lines.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

import regex

from brain_pipeline.core.names import fold, slug
from brain_pipeline.core.patterns import compiled
from brain_pipeline.extraction.handles import ADDRESS, HANDLE, contacts_in
from brain_pipeline.extraction.lexicon import Lexicon, is_dictionary_word
from brain_pipeline.extraction.outline import Line
from brain_pipeline.schema.documents import Chunk, Document, Range

_PRESENT = (
    r"attendees?|attendance|attendants|attending|attended(?: by)?|participants?|participating|present|roll ?call"
    r"|who(?:['’]s| is| was) here|anwesende?|teilnehme(?:r|rinnen|nde)|présente?s|presentes|asistentes|aanwezig"
    r"|присутств\w+|участники"
)
_ABSENT = (
    r"regrets?|apolog(?:ies|y)(?: for absence)?|absent(?:ees)?|absences?|excused|unavailable"
    r"|(?:not|unable to|could(?:n['’]t| not)|can(?:['’]t|not)|did(?:n['’]t| not)) (?:present|attend\w*|in attendance"
    r"|make it|join)|abwesend|entschuldigt|absente?s|excusée?s|ausentes|afwezig|отсутств\w+"
)
_GROUP = (
    r"members?|guests?|visitors?|observers?|staff|directors?|officers?|trustees|councill?ors|others?|also|voting"
    r"|non-voting|remote(?:ly)?|online|in[- ]person|board|committee|council|team|community|public|alternates|gäste"
)
_FILLER = rf"(?:{_GROUP}|meeting|those|people|list|of|in|the|and|were|received|from|today|(?-i:\p{{Lu}}{{2,5}}))"
_ASIDE = r"(?: ?\(+[^:]*)?"


def _opener(words: str) -> regex.Pattern[str]:
    # Any name may stand before a noun, as in "Harbour Trust attendees", but not before "present".
    whose = r"(?:(?-i:\p{Lu})\w+ ){1,3}(?=attendees|participants|attendance|members)"
    before = rf"\W{{0,3}}(?:\d+[.)] )?(?:{whose})?(?:{_FILLER}[ /]){{0,3}}"
    label = rf"{before}(?:{words})(?:[ /]{_FILLER}){{0,3}}"
    return compiled(rf"{label}{_ASIDE} ?(?:$|:\s*|[-–—] )", regex.IGNORECASE)


_OPENS_PRESENT, _OPENS_ABSENT, _OPENS_GROUP = _opener(_PRESENT), _opener(_ABSENT), _opener(_GROUP)
_MINUTES = compiled(r"\b(?:minutes|meeting|protokoll|sitzung)\b", regex.IGNORECASE)
_ROW_SAYS_PRESENT = compiled(r"(?:^|\| |: )(?:present|attended|attendance)(?:$| \||: )", regex.IGNORECASE)
_IS_PROPERTY = compiled(_PRESENT, regex.IGNORECASE)
_SAYS_ABSENT = compiled(rf"\b(?:{_ABSENT})\b(?!.*\b(?:late|early|drop|leave|left)\b)|~~", regex.IGNORECASE)
_TICK = compiled(r"\[?[xX✓✔✅☑☒]\ufe0f?\]?|y|yes|ja|oui|present|here|attended|p|true", regex.IGNORECASE)
_CROSS = compiled(r"\[ ?\]|[☐❌✗✘]\ufe0f?|no?|nein|false", regex.IGNORECASE)
_LEADING_BOX = compiled(r"(?:\[[ xX]\]|[✓✔✅☑☒☐❌✗✘]\ufe0f?) *")
_BRACKETED = compiled(r"\((?:[^()]|\([^()]*\))*\)?|<[^<>]*>|\[[^\[\]]*\]")
_PART = compiled(r"(?:(?! and | & | und | et )[^,;\n])+?(?=$|[,;\n]| and | & | und | et )")
_WORD = r"""(?:\p{L}(?:[\p{L}\p{M}'’.]|-(?=\p{L}))*+(?![\w@])|["“][\p{L} ]+["”])"""
_NAME = compiled(
    rf"(?:\s|and |& |und |et |~~|@(?=\S+ \p{{Lu}}))*?({ADDRESS}|{HANDLE}|(?!(?:and|und|et) ){_WORD}(?: +{_WORD})*)"
)
_AFTER_THE_NAME = compiled(rf" (?:from|for|via|on|at|as|is|was|were|joined|left|{_ABSENT})\b", regex.IGNORECASE)
_NICKNAME = compiled(r"""["“(](\p{Lu}\p{L}+)["”)](?= +\p{L})""")
_CELL = compiled(r"(?:^| ?\| )(?:([^|:]{0,60}): )?([^|]*?)(?= ?\||$)")
_NAME_COLUMN = compiled(r"\b(?:name|who|person|member|attendee|participant)", regex.IGNORECASE)
_HANDLE_COLUMN = compiled(r"\b(?:id|handle|github|user ?name|login|nick\w*|initials|abbrev\w*)\b", regex.I)
MAX_NAME_WORDS = 5


class Entry(NamedTuple):
    name: str
    aliases: list[str]
    is_present: bool
    chunk: Chunk | None = None
    """None in the frontmatter."""
    span: Range | None = None


@dataclass
class _List:
    opener: Line
    is_present: bool
    lines: list[tuple[Line, int]]
    """Each with the offset in its text at which the entries begin."""
    is_a_roster: bool = False
    """Whether nothing but its ticks can show that it is such a list: a bare table, or one headed "Members"."""


def listed_people(document: Document, lines: Sequence[Line], lexicon: Lexicon) -> Iterator[Entry]:
    for key, value in document.properties.items():
        if _IS_PROPERTY.fullmatch(key) and isinstance(value, str | list):
            text = ", ".join(map(str, value)) if isinstance(value, list) else value
            text = regex.sub(r"\[\[(?:[^\]|]*/)?([^\]|]*)[^\]]*\]\]", r"\1", text)
            yield from (Entry(name, aliases, True) for name, aliases, _ in _people(text, 0, lexicon, is_inline=True))
    is_minutes = bool(_MINUTES.search(document.title))
    for found in _lists(lines):
        ticks = [_tick(line) for line, _ in found.lines]
        says_so = any(_ROW_SAYS_PRESENT.search(line.text) for line, _ in found.lines if line.kind == "row")
        if found.is_a_roster and not (any(ticks) and (says_so or (is_minutes and found.opener.kind != "row"))):
            continue
        # Where some are ticked, the others were expected and did not come.
        ticked_kinds = {line.kind for (line, _), tick in zip(found.lines, ticks, strict=True) if tick}
        for (line, start), tick in zip(found.lines, ticks, strict=True):
            is_present = found.is_present and (line.kind not in ticked_kinds if tick is None else tick)
            yield from _entries(line, start, is_present, lexicon, is_inline=start > 0 or len(found.lines) == 1)


def _lists(lines: Sequence[Line]) -> list[_List]:
    found: list[_List] = []
    current: _List | None = None
    meeting: _List | None = None  # The list of those present to which the current one belongs.
    for line in lines:
        text = line.text if line.kind not in ("code", "row") and not line.speaker else "\0"
        present, absent = _OPENS_PRESENT.match(text), _OPENS_ABSENT.match(text)
        if opened := absent or present or _OPENS_GROUP.match(text):
            inline = [(line, opened.end())] if opened.end() < len(text) else []
            # "Staff" under "Regrets" were absent too, but "Guests" after them were not.
            is_under_regrets = current is not None and not current.is_present and current.opener in line.ancestors()
            is_present = not absent and (bool(present) or not is_under_regrets)
            current = _List(line, is_present, inline, is_a_roster=is_present and not (present or meeting))
            meeting = current if present and not absent else meeting
        elif current and _goes_on(current, line):
            current.lines.append((line, 0))
            continue
        elif current and meeting and meeting.opener.depth is None and _is_next_item(current.opener, line):
            current = _List(meeting.opener, True, [(line, 0)])
        else:
            current, meeting = _List(line, True, [(line, 0)], is_a_roster=True) if line.kind == "row" else None, None
        found += [current] if current else []
    return found


def _is_next_item(opener: Line, line: Line) -> bool:
    """After an item such as "Regrets: Ada", the list of those present goes on."""
    return opener.depth is not None and line.depth is not None


def _goes_on(current: _List, line: Line) -> bool:
    opener, last = current.opener, current.lines[-1][0] if current.lines else None
    if line.kind in ("heading", "code") or line.speaker:
        return False
    if opener.depth is not None:
        return opener in line.ancestors()
    if opener.kind == "row":
        return line.kind == "row"
    if last is opener:  # The entries stood on its own line, which may have been wrapped.
        return line.kind == "prose" and last.text.endswith(",")
    if line.kind == "prose":
        is_remark = opener.kind == "heading" and line.text.endswith((".", ")")) and last is None
        is_label = line.is_label or (" " not in line.text and is_dictionary_word(fold(line.text)))
        return is_remark or (not is_label and (last is None or last.kind == "prose"))
    return last is None or last.kind == line.kind or opener.kind == "heading"


def _tick(line: Line) -> bool | None:
    if line.is_checked is not None:
        return line.is_checked
    box = _LEADING_BOX.match(line.text)
    cells = _CELL.findall(line.text) if line.kind == "row" else [("", box[0].strip())] if box else []
    for column, value in cells:
        if _TICK.fullmatch(value):
            return not _SAYS_ABSENT.search(column)
        if _CROSS.fullmatch(value):
            return bool(_SAYS_ABSENT.search(column))
    return None


def _entries(line: Line, start: int, is_present: bool, lexicon: Lexicon, *, is_inline: bool) -> Iterator[Entry]:
    text, offset = line.text.replace("\u00a0", " "), line.span[0]
    links = [mark for mark in line.marks if mark.kind == "link"]
    for gap in {mark.char_end for mark in links} & {mark.char_start - 1 for mark in links}:
        text = f"{text[: gap - offset]},{text[gap - offset + 1 :]}"
    if line.kind == "row":
        people, remarks = _row(text, lexicon), " ".join(value for _, value in _CELL.findall(text))
    else:
        start = box.end() if (box := _LEADING_BOX.match(text, start)) else start
        people, remarks = list(_people(text, start, lexicon, is_inline=is_inline)), text[start:]
    # A remark in brackets is about one person, and any other about the whole line.
    is_present &= not _SAYS_ABSENT.search(_blanked(remarks) if len(people) > 1 else remarks)
    for name, aliases, (first, last) in people:
        aside = _BRACKETED.match(text, last + 1)
        came = is_present and not (aside and _SAYS_ABSENT.search(aside[0]))
        yield Entry(name, aliases, came, line.chunk, (offset + first, offset + last))


def _row(text: str, lexicon: Lexicon) -> list[tuple[str, list[str], Range]]:
    cells = [cell for cell in _CELL.finditer(text) if not _TICK.fullmatch(cell[2])]
    for cell in sorted(cells, key=lambda cell: not _NAME_COLUMN.search(cell[1] or "")):
        for name, aliases, span in _people(text[: cell.end(2)], cell.start(2), lexicon, is_inline=False):
            others = [other for other in cells if other is not cell]
            handles = [other[2] for other in others if _is_handle(other[1], other[2])]
            aliases += [*contacts_in(text[cell.end(2) :]), *(h if h.isupper() else f"@{h}" for h in handles)]
            return [(name, aliases, span)]
        if cell[2]:
            break
    return []


def _is_handle(column: str | None, value: str) -> bool:
    return bool(regex.fullmatch(r"\w[\w.-]+", value) and (_HANDLE_COLUMN.search(column) if column else value.islower()))


def _people(text: str, start: int, lexicon: Lexicon, *, is_inline: bool) -> Iterator[tuple[str, list[str], Range]]:
    """In an item of a longer list, what follows a comma is more often an employer than another person."""
    plain = _blanked(text)
    parts = list(_PART.finditer(plain, start))
    for number, part in enumerate(parts):
        if not (found := _NAME.match(plain, *part.span())):
            continue
        first, last = found.span(1)
        last = cut.start() if (cut := _AFTER_THE_NAME.search(plain, first, last)) else last
        if plain[last - 1] == "." and not regex.search(r"\b(?:\p{Lu}|Jr|Sr)\.$", plain[first:last]):
            last -= 1
        words = [word for word in fold(plain[first:last]).split() if word[0] not in '"“']
        for title in list(takewhile(lambda word: word.rstrip(".") in lexicon.honorifics, words[:-2])):
            words, first = words[1:], first + len(title) + 1
        is_likely = number == 0 or is_inline or len(parts) > 3 or "@" in found[1]
        if words and (is_likely or words[0] in lexicon.given_names) and _is_name(plain[first:last], words, lexicon):
            name, rest = text[first:last], text[last : part.end()]
            beside = text[last:] if len(parts) == 1 or not is_inline else rest
            aliases = [*_NICKNAME.findall(name), *contacts_in(beside if number == 0 and "@" not in name else rest)[:2]]
            yield name, [*aliases, *_short_forms(rest, name)], (first, last)
        elif number == 0 and not is_inline:
            return


def _short_forms(rest: str, name: str) -> list[str]:
    """ "Ada Ek (AE)" and "Eric Huss (ehuss)": one word in brackets that is made from the name."""
    if not (found := regex.match(r" ?[(\[](\w+)[)\]]", rest)):
        return []
    words, short = slug(name).split("-"), fold(found[1])
    if found[1].isupper():
        return [found[1]] if short in ("".join(word[0] for word in words), words[0][0] + words[-1][0]) else []
    return [f"@{found[1]}"] if any(len(word) > 3 and word in short for word in words) else []


def _is_name(written: str, words: list[str], lexicon: Lexicon) -> bool:
    if "@" in written:
        return True
    if len(words) > MAX_NAME_WORDS or " ".join(words) in lexicon.places or len(written) < 2:
        return False
    small = [word for word in written.split() if word.islower()]
    if lexicon.function_words.intersection([*small, words[0]]) - {"will", "a"}:
        return False
    if len(words) == 1:
        is_acronym = written.isupper() and len(written) > 3
        return words[0] in lexicon.given_names or not (is_acronym or is_dictionary_word(words[0]))
    if len(words) > 2 and words[-1] in small:
        return False
    is_body = not lexicon.organization_words.isdisjoint(words[1:]) or words[-1] in lexicon.offices
    is_vocabulary = all(map(is_dictionary_word if small else lexicon.is_ordinary, words))
    return words[0] in lexicon.given_names or not (is_body or is_vocabulary)


def _blanked(text: str) -> str:
    """Without what stands in brackets. No offset moves."""
    return _BRACKETED.sub(lambda found: " " * len(found[0]), text)
