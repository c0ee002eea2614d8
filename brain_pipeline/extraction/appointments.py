"""Reads who takes up, holds or gives up a role, from the ways in which minutes say so.

They seldom name the body: "Ada was elected chair", "Tom steps down", "Ada Ek (Quillon, chair)". Extraction reads them
to make the edges, and `periods` reads each edge's quote again for its role and what becomes of it.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import regex

from brain_pipeline.core.patterns import compiled
from brain_pipeline.extraction.role_words import ROLE, label_of
from brain_pipeline.schema.documents import Range

Change = Literal["begins", "succeeds", "holds", "listed", "labelled", "ends"]
"""`listed` is a role after a name in a list, and `labelled` one before it. Either may be that of one meeting only."""

BODY_WORDS = r"board|committee|subcommittee|council|team|(?:working |steering )?group|task force|club|trust|wg|sig"

_NOT_A_NAME = (
    r"(?:The|A|An|And|But|Also|As|So|Our|We|It|This|That|He|She|They|I|New|Newly|Welcome|Welcoming|Thanks|Congrat\w+"
    r"|Today|Yesterday|Both|Since|After|Now|To|Chair|Vote|Motion|Will(?= be| step))\b"
)
_WORD = rf"(?!{_NOT_A_NAME})\p{{Lu}}(?:\.|[\p{{L}}\p{{M}}\d-]*+(?:['’]\p{{Lu}}\p{{L}}+)?)"
_INSIDE_A_NAME = r"(?:(?:van|von|de|der|da|le|[\"“]\w+[\"”]) )*"
_NAME = rf"(?<![\w@/])(?-i:@[\w-]++|{_WORD}(?: {_INSIDE_A_NAME}{_WORD}){{0,3}})"
_ASIDE = r"(?: ?\([^()]{1,40}\))?"
_WHO = rf"(?P<who>{_NAME}){_ASIDE}(?:(?:,|,? and| &) (?P<who>{_NAME}){_ASIDE})*"
_ONE = rf"(?P<who>{_NAME})"
_WHOM = rf"(?P<whom>{_NAME}){_ASIDE}"
_PROPER = r"(?-i:\p{Lu}[\w.&-]*(?<!\.))"
_INITIALS = r"(?-i:\p{Lu}\p{Ll}?\p{Lu}{1,4})"
_BODY = rf"(?P<body>(?:(?!(?-i:{_NOT_A_NAME})){_PROPER} (?:(?:of|for|&) )?){{0,4}}(?:{BODY_WORDS}|{_INITIALS})\b)"
_ANY_BODY = rf"(?:the |our )?(?:{_BODY}|(?P<body>{_PROPER}(?: {_PROPER}){{0,3}}))"
_FILLER = r"(?:(?:the|an?|its|their|our|his|her|new|newest|next|incoming|acting|interim|regular|full|current|\d+\w*) )*"
_TITLE = r"(?P<role>{})s?(?!['’]s| (?:{})\b)".format(ROLE.removesuffix(r"\b"), BODY_WORDS)
_ROLE = (
    rf"{_FILLER}(?:(?!(?:{_TITLE})\b){_BODY}(?:['’]s)? {_FILLER}|(?!{_TITLE})(?P<body>{_PROPER}) )??{_TITLE}\b"
    rf"(?: (?:role|position|seat))?(?: (?:of|on|for|to) (?:the |our )?{_BODY}| (?:of|at) {_ANY_BODY}"
    r"|(?! (?:of|at|for (?!\d|an?\b|the (?:next|coming))|(?:this|next|the) (?:week|meeting|call|time))\b| today))"
)
_IS = (
    r",?(?: (?:confirmed|announced|said)(?: that)? (?:s?he|they))?"
    r"(?: (?:is|are|was|were|has|have|had|will|be|been|got|now|also|then|(?:going|decided|ha[ds]|set|about) to|\w+ly))*"
)
_CHOSEN = (
    r"(?:re-?)?(?:elected|appointed|confirmed|named|chosen|selected|voted in|approved|promoted|co-?opted|added"
    r"|(?:was|been) (?:made|voted))"
)
_STEP = r"(?:step(?:s|ped|ping)?|stands?|standing|stood)"
_TAKE = r"(?:takes?|taking|took|taken)"
_REPLACES = rf"(?:replac(?:es?|ed|ing)|succeed(?:s|ed|ing)?|{_TAKE} over (?:from|for))"
_IN_PLACE_OF = rf"(?:,? (?:replacing|succeeding|in place of|from|taking over from) {_WHOM})?"
_IN_THEIR_PLACE = rf"(?:{_CHOSEN} in (?:his|her|their) place|{_REPLACES} (?:him|her|them)|{_TAKE} over(?=\W*$))"
_THE_END = r"(?=\W*$|[,.;!:]| (?:and|at|after|in|on|next|this|effective|due|because|as of|when)\b| [-–—(])"

_DEPARTS = rf"{_STEP} (?:down|aside|back(?= from| as))|resign\w*|retir(?:es?|ed|ing)"
_LEAVES = rf"leav(?:es?|ing)|left|rotat\w+ off|{_STEP} off"
_JOINS = r"join(?:s|ed|ing)?"
_BECOMES = rf"bec[ao]mes?|{_STEP} up as|{_JOINS}(?: us)? as|agreed to (?:be|serve as)"
_WELCOME = r"welcom(?:e|es|ed|ing)"
_FILLS = r"fill(?:s|ed|ing)? (?:his|her|their|the|that) (?:(?:vacant|open|empty) )?(?:seat|vacancy)"
_CHOOSES = r"elected|appointed|(?:voted|agreed|resolved) to (?:elect|appoint|confirm)"
_BESIDE = r"(?:\((?:[^()]*[,;/] ?)?|[,:] |[-–—] )"
_CARRIED = r"(?=.*\b(?:passed|carried|accepted|approved)\b(?!/))"
_AS_ROLE = rf"(?: as {_ROLE}|{_THE_END})"

_PATTERNS: tuple[tuple[Change, str, str], ...] = (
    ("succeeds", _REPLACES, rf"{_WHO}{_IS} § {_WHOM}(?: on (?:the )?{_BODY}|{_AS_ROLE})"),
    ("succeeds", "replaced|succeeded", rf"{_WHOM}{_IS}(?: being)? §(?: as {_ROLE})? by {_WHO}{_AS_ROLE}"),
    ("succeeds", "hand(?:s|ed|ing)?", rf"{_WHOM}{_IS} §(?: over)?(?: as)? {_ROLE}(?: over)? to {_WHO}"),
    ("succeeds", _DEPARTS, rf"{_WHOM}{_IS} § as {_ROLE}(?:,? and|;) {_WHO}{_IS} {_IN_THEIR_PLACE}"),
    ("succeeds", rf"{_TAKE} over", rf"{_WHO}{_IS} §(?: as)? {_ROLE}{_IN_PLACE_OF}"),
    ("begins", _CHOSEN, rf"{_WHO}{_IS} §(?: as| to be| to serve as| to)? {_ROLE}{_IN_PLACE_OF}"),
    ("begins", rf"{_CHOSEN} (?:on)?to|{_JOINS}", rf"{_WHO}{_IS} § (?:the|our) {_BODY}{_AS_ROLE}"),
    ("begins", _BECOMES, rf"{_WHO}{_IS} § {_ROLE}"),
    ("begins", r"(?:is|are|will be) (?=(?:\w+ )?(?:new|next|incoming) )", rf"{_WHO} §{_ROLE}{_IN_PLACE_OF}"),
    ("begins", rf"{_WELCOME}|congrat\w+", rf"§(?: to|,)? {_WHO}(?: as|,| [-–—]| on \w+ing(?: \w+ed)?) {_ROLE}"),
    ("begins", _WELCOME, rf"§,? {_WHO},? to (?:the |our )?{_BODY}{_AS_ROLE}"),
    ("begins", _WELCOME, rf"§,? {_WHO},? (?:to|who will) {_FILLS}"),
    ("begins", _FILLS, rf"{_WHO}{_IS}(?: {_CHOSEN} to)? §"),
    ("begins", r"congrat\w+|elected|new officers", rf"(?<=§.*(?:[:,]| and) ){_ROLE}(?::| [-–—]) {_ONE}"),
    ("begins", _CHOOSES, rf"§ {_WHO}(?: as| to be)? {_ROLE}"),
    ("begins", "new |newly elected |incoming ", rf"§{_ROLE}(?::|,| is| are| will be| [-–—]) {_WHO}{_THE_END}"),
    ("begins", "appoint|elect", rf"§ {_WHO} (?:(?:as|to) {_ROLE}|to (?:the )?(?:\w+ )??{_BODY}){_CARRIED}"),
    ("begins", "to be (?:appointed|elected)", rf"{_WHO} §(?: as| to)? {_ROLE}{_CARRIED}"),
    ("begins", "approve|elected|appointed", rf"(?<=§.*[:,] (?:and )?){_WHO} as {_ROLE}"),
    ("begins", "appointed|elected", rf"(?:^|(?<=: )){_ROLE}(?: \|.*[:.]|:) {_WHO}(?: was)? §{_THE_END}"),
    ("ends", _DEPARTS, rf"{_WHO}{_IS} §(?: from(?: being)? {_ROLE}| from (?:the )?{_BODY}|{_AS_ROLE})"),
    ("ends", _LEAVES, rf"{_WHO}{_IS} § (?:the|our) {_BODY}{_THE_END}"),
    ("ends", "no longer", rf"{_WHO}(?: [^.;]{{1,40}} and)?{_IS} §(?: able to| going to)?(?: be| serve as)? {_ROLE}"),
    ("ends", "emerit(?:us|a)", rf"{_WHO}{_IS} (?:mov(?:es?|ed|ing) to|go(?:es|ing|ne)?|went|bec[ao]m\w+|now) §"),
    ("ends", "outgoing|departing", rf"§ {_ROLE},? {_WHO}"),
    ("holds", "remains?|continues? as|stays? on as|is (?:the|our)", rf"{_WHO}{_IS} § {_ROLE}"),
    ("labelled", ROLE, rf"^{_ROLE}(?::| [-–—]) {_WHO}[,.]? *$"),
    ("listed", ROLE, rf"(?:^|(?<=[,;:] ))(?P<who>{_NAME})(?: \([^()]*\))? ?{_BESIDE}{_ROLE}(?= ?[,;/)(]|$| [-–—] )"),
)
"""Each has its cue, which § stands for. The cues are sought first, since few lines have one."""
_ANY_CUE = re.compile(rf"\b(?:{'|'.join(cue for _, cue, _ in _PATTERNS)})")
_WRAP = re.compile(r"\n(?! *(?:[-*+]|\d+[.)]) |\n)|\u00a0")
_DOUBT = compiled(
    r"\b(?:if|whether|unless|until|should|would|could|might|maybe|not|nominat\w+|propos\w+|suggest\w*|candidates?"
    r"|vot(?:e|ing) on|when|ago|last year|\w+n['’]t)\b|\?",
    regex.IGNORECASE,
)
_SENTENCE_BREAK = compiled(r"(?<!\b\p{Lu})[.!?;] |\n(?=\s*(?:[-*+]|\d+[.)]) |\n)|$")


class Appointment(NamedTuple):
    change: Change
    person: Range
    label: str | None
    """None for belonging to the body at all, and for a successor's role that the words leave out."""
    body: Range | None
    """Where the words name the body."""
    span: Range


@lru_cache(maxsize=4096)
def appointments(text: str) -> tuple[Appointment, ...]:
    """In the order of the text. A successor and a predecessor have one each."""
    found: list[Appointment] = []
    plain = _WRAP.sub(" ", text)
    for change, cue, pattern in _PATTERNS if _ANY_CUE.search(plain.lower()) else ():
        for match in _with_cue(pattern, cue).finditer(plain) if re.search(rf"\b(?:{cue})", plain.lower()) else ():
            is_read = any(each.span[0] < match.end() and match.start() < each.span[1] for each in found)
            if not is_read and not _DOUBT.search(_sentence_around(plain, match)):
                found += _of_match(change, match)
    return tuple(sorted(found, key=lambda each: each.span))


def names_a_body(text: str, appointment: Appointment) -> bool:
    """By its name, which "the committee" is not."""
    return bool(appointment.body and not regex.fullmatch(BODY_WORDS, text[slice(*appointment.body)], regex.IGNORECASE))


def _of_match(change: Change, match: regex.Match[str]) -> Iterator[Appointment]:
    groups = {name: match.spans(name) for name in match.re.groupindex}
    role, body = (next(iter(groups.get(name, ())), None) for name in ("role", "body"))
    label = label_of(match.string[slice(*role)]) if role else None
    for person in groups["who"]:
        yield Appointment("succeeds" if groups.get("whom") else change, person, label, body, match.span())
    for person in groups.get("whom", ()):
        yield Appointment("ends", person, label, body, match.span())


def _sentence_around(text: str, match: regex.Match[str]) -> str:
    """Its words up to the match, and its last sign."""
    start = max((each.end() for each in _SENTENCE_BREAK.finditer(text[: match.start()]) if each[0]), default=0)
    end = _SENTENCE_BREAK.search(text, match.end())
    return text[start : match.end()] + "?" * (end is not None and "?" in text[match.end() : end.end()])


@cache
def _with_cue(pattern: str, cue: str) -> regex.Pattern[str]:
    return compiled(pattern.replace("§", rf"\b(?:{cue})"), regex.IGNORECASE | regex.MULTILINE)
