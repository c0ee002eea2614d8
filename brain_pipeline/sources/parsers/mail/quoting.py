"""Parts what a sender wrote from the mail that it quotes or forwards."""

import re
from typing import NamedTuple

_REPLY = re.compile(r"\s*(?:\[[^\]]*\]\s*)*(?:re|aw|sv|antw|res|r|odp|ynt|回复|答复)(?:\[\d+\])? ?[:：]", re.IGNORECASE)
_FORWARD = re.compile(r"\s*(?:\[[^\]]*\]\s*)*(?:fwd?|wg|tr|rv|enc|i|doorst|vb|vs|pd|转发) ?[:：]", re.IGNORECASE)
_FORWARDED = re.compile(
    r"[-\s>]*(?:(?:begin )?forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado)[-:\s]*",
    re.IGNORECASE,
)
_RULE = re.compile(r"\s*(?:[-_=]{5,}|-{2,}[^-]{5,40}-{2,})\s*")
"""Such as `-----Original Message-----`."""
_FIELD = re.compile(r"\s*\*?([^\W\d_][\w -]{0,20}?) ?\*?[:：]\*?(?!//)\s*(.*)")
_FROM = frozenset("from von de da van från fra od от 发件人 差出人".split())
_SUBJECT = frozenset("subject betreff objet asunto oggetto assunto onderwerp ämne emne temat тема 主题 件名".split())
_SENT = frozenset("sent gesendet envoyé enviado inviato verzonden skickat sendt отправлено".split())
_FIRST_FIELDS = _FROM | _SUBJECT | {"date"}
_WROTE = re.compile(r"\b(?:wrote|writes|schrieb|a écrit|escribió|ha scritto|escreveu|schreef|skrev|napisał)\b", re.I)
_YEAR_OR_TIME = re.compile(r"\b(?:19|20)\d\d\b|\d:\d\d")
_DATED = re.compile(r"[^<@]*(?:\b(?:19|20)\d\d\b|\d:\d\d)(?: ?[AP]M\b| Uhr\b)?(?: [-+]\d{4})?", re.IGNORECASE)
_MAX_HEADER_LINES = 12
_MAX_ATTRIBUTION_CHARS = 250


class Part(NamedTuple):
    text: str
    sender: str | None = None
    """Of a forwarded or quoted mail, as its header or attribution has it."""
    date: str = ""


def is_reply(subject: str, answers_another: bool) -> bool:
    """A forward names the mail that it answers too."""
    return not _FORWARD.match(subject) and (answers_another or bool(_REPLY.match(subject)))


def split_body(text: str, *, is_reply: bool, levels: int = 0) -> list[Part]:
    """The sender's own words, and then each forwarded mail. Of the mails that a reply quotes, `levels` follow."""
    lines = [line.rstrip() for line in text.replace("\u200e", "").split("\n")]
    parts: list[Part] = []
    own: list[str] = []
    quoted: list[str] = []
    part, number, earlier = Part(""), 0, Part("")
    while number < len(lines):
        line, number = lines[number], number + 1
        if _FORWARDED.fullmatch(line):
            is_reply = False
            if next((later for later in lines[number : number + 3] if later), line).startswith(">"):
                lines[number:] = [re.sub(r"^> ?", "", later) for later in lines[number:]]
        elif header := _quoted_header(lines, number - 1):
            if is_reply:
                earlier, quoted = (earlier, quoted) if quoted else (header[0], lines[header[1] :])
                break
            parts.append(part._replace(text=_text(own)))
            part, number, own = *header, []
        elif line.lstrip().startswith(">"):
            is_inside = _is_quoted_reply(lines, number - 1)
            attribution = _take_attribution(own) or (line if is_inside else "")
            if not (attribution or is_reply or part.sender):
                own.append(line)
                continue
            earlier = earlier if quoted else _attributed(attribution)
            start = number if attribution == line else number - 1
            while number < len(lines) and lines[number].lstrip().startswith(">"):
                number += 1
            quoted += [*(each.lstrip()[1:].removeprefix(" ") for each in lines[start:number]), ""]
            own.append("")
        elif is_reply and _opens_unmarked_quote(lines, number - 1):
            earlier, quoted = (earlier, quoted) if quoted else (_attributed(line), lines[number:])
            break
        else:
            own.append(line)
    parts.append(part._replace(text=_text(own)))
    if levels and quoted:
        answered, *older = split_body("\n".join(quoted), is_reply=True, levels=levels - 1)
        parts += [earlier._replace(text=answered.text), *older]
    return parts


def _attributed(attribution: str) -> Part:
    """The sender follows the date, in `On 3 March 2026 at 9:00 AM, Ada wrote:` and in `Am 3.3.2026 schrieb Ada:`."""
    found = _DATED.match(attribution)
    return Part("", _WROTE.sub("", attribution[found.end() :]).strip(" ,:"), found[0]) if found else Part("")


def _text(lines: list[str]) -> str:
    while lines and (not lines[-1] or _RULE.fullmatch(lines[-1])):
        lines.pop()
    return "\n".join(lines).strip("\n")


def _quoted_header(lines: list[str], start: int) -> tuple[Part, int] | None:
    """`From:`, `Sent:` and so on, with the number of the line below them. An itinerary has no subject or address."""
    first = _FIELD.fullmatch(lines[start])
    if not first or first[1].lower() not in _FIRST_FIELDS:
        return None
    fields: dict[str, str] = {}
    end = start
    while end < min(len(lines), start + _MAX_HEADER_LINES) and lines[end]:
        if found := _FIELD.fullmatch(lines[end]):
            fields[found[1].lower()] = found[2]
        elif fields.keys() & _SUBJECT:
            break
        end += 1
    sender = next((value for name, value in fields.items() if name in _FROM), None)
    dates = [value for name, value in fields.items() if name not in _SUBJECT and _YEAR_OR_TIME.search(value)]
    if sender is None or len(fields) < 3 or not dates or not ("@" in sender or fields.keys() & (_SUBJECT | _SENT)):
        return None
    return Part("", sender, min(dates, key=lambda value: "@" in value)), end


def _is_attribution(text: str) -> bool:
    """`On 3 March 2026, Ada <ada@example.org> wrote:`, in any language if it has the address and the date."""
    has_both = "@" in text and _YEAR_OR_TIME.search(text)
    return text.endswith(":") and len(text) <= _MAX_ATTRIBUTION_CHARS and bool(_WROTE.search(text) or has_both)


def _take_attribution(own: list[str]) -> str:
    """Take it from the end of the lines above a quote. It is often wrapped."""
    end = len(own)
    while end > max(0, len(own) - 3) and not own[end - 1]:
        end -= 1
    last, above = own[end - 1] if end else "", own[end - 2] if end > 1 else ""
    is_wrapped = not _YEAR_OR_TIME.search(last) and _YEAR_OR_TIME.search(above) and not above.endswith((".", "!", "?"))
    text = f"{above} {last}" if is_wrapped else last
    # "As Blake wrote:" introduces a quotation that no other mail holds.
    if _is_attribution(text) and ("@" in text or _YEAR_OR_TIME.search(text)):
        del own[end - 1 - bool(is_wrapped) :]
        return text
    return ""


def _is_quoted_reply(lines: list[str], start: int) -> bool:
    """Apple Mail puts the attribution inside the quote."""
    return _is_attribution(lines[start]) and bool(_YEAR_OR_TIME.search(lines[start]))


def _opens_unmarked_quote(lines: list[str], start: int) -> bool:
    """Some programs put the earlier mail below its attribution with no `>`."""
    line = lines[start]
    if not (_is_attribution(line) and _YEAR_OR_TIME.search(line) and re.search(r"@|\d:\d\d", line)):
        return False
    return not next((later for later in lines[start + 1 : start + 5] if later), "").lstrip().startswith(">")
