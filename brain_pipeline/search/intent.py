"""What a question asks beyond its subject: a period, the latest or the first, a decision, a task, or who was there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from brain_pipeline.times import Time, find_times

Period = tuple[date, date]


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{words})\b", re.IGNORECASE)


# English, then Spanish. These three only order the results, so they are no part of the subject.
_LATEST = _any_of(
    r"(?:right |by )?now(?:adays)?|current(?:ly)?|latest|newest|(?:most )?recent(?:ly)?|lately|these days|still|yet"
    r"|at (?:the moment|present)|so far|any ?more|status|state of|last(?! \w+day)|final(?:ly)?|in the end"
    r"|end(?:ed)? up|what(?:ever)? (?:became|came) of"
    r"|(?<=\w )stands?(?= on| with| now|\W*$|,)|(?:get|got) to(?= on| with)|where are we"
    r"|ahora|actual(?:mente)?|[uú]ltim[oa]s?|todav[ií]a|estado de"
)
_STATUS_FRAME = re.compile(
    r"^\W*(?:what(?:['’]s| is| are| was)(?: the| our)?(?: latest| current)? (?:latest|status|state|position|news)"
    r"|what(?:['’]s| is) happening(?: now)?|where (?:do|does|did|are|is) (?:we|things|it)(?: stand| get to)?(?: now)?)"
    r" (?:on|of|with|about)\b|^\W*where (?:do|does)\b(?=.*\bstand\b)",
    re.IGNORECASE,
)
"""How a question about where something stands begins. Left in, it would blur the vector of what is asked about."""
_EARLIEST = _any_of(r"first|earliest|original(?:ly)?|initial(?:ly)?|primer[oa]?|al principio")
_FORMER = _any_of(r"before|former(?:ly)?|previous(?:ly)?|used to|antes|anterior(?:mente)?")
_VAGUE = _any_of(
    r"happen(?:ed|ing|s)?|(?:going|went) on|discuss(?:ed)?|talk(?:ed)? about|sa(?:y|id)|pas[oó]|ocurri[oó]"
)

_EVENT = re.compile(
    r"(?<!look )(?<!looks )(?<!looked )(?<!looking )(?<!named )"
    r"\b(?:(?P<before>before|prior to|antes del?(?: que)?)|after|since|despu[eé]s del?(?: que)?) (?P<words>[^,;?]+)",
    re.IGNORECASE,
)
_PAST = _any_of(r"did|was|were|had|ha(?:s|ve) \w+ been|\w{3,}(?<!e)ed|agreed|era|fue|\w+(?:ó|aba|aron|ía)")

_DECISION = _any_of(
    r"decid\w+|decisions?|agree[ds]?|agreement|settled?|conclu(?:ded?|sion)|outcome|verdict|resolved|approved?|voted?"
    r"|cho(?:se|sen|ose)|pick(?:ed)?|(?:the|final) call|acord\w+|acuerdos?|decisi[oó]n"
)
_TASK = _any_of(
    r"tasks?|to-?dos?|action items?|assigned|responsible|in charge|volunteer\w*|supposed to|t(?:ook|ak\w+) (?:on|care)"
    r"|(?:ha(?:ve|s)|needs?) to do|who(?:['’]s| is| was| are| were) (?:\w+ing|to)"
    r"|who (?:will|owns|has to|should|offered)|tareas?|pendientes?|encargad[oa]"
)
_ATTENDANCE = _any_of(r"attend\w*|who (?:was|were) (?:at|in|there|present)|who (?:came|joined)|asisti\w+|asistentes")
_OF_A_LIST = _any_of(
    r"open|outstanding|pending|remaining|left|ma[dk]e|taken?|list|show|items?|meetings?|call|team|abiert[oa]s?|reuni[oó]n"
)
_ASKS = _any_of(r"what|which|who|any|list|show|open|outstanding|pending|qu[eé]|cu[aá]les|qui[eé]n(?:es)?|pendientes")
_LAST_MEETING = _any_of(
    r"(?:the |our )?(?:last|latest|previous|most recent) (?:meeting|call|stand-?up)|(?:la )?[uú]ltima reuni[oó]n"
)
_WHEN = _any_of(r"when|how long|(?:what|which) (?:day|date|month|year)|cu[aá]ndo")
_PHRASE = re.compile(r'["“„«]([^"“”„«»]*\w[^"“”„«»]*)["”“»]')

_LEAD = re.compile(
    r"\b(?:(?P<side>before|until|till|by|as of|after|since|from|between|antes del?|hasta|despu[eé]s del?|desde)"
    r"|(?:(?:in|during|over) )?(?:the )?(?P<part>early|mid|late|start|beginning|end|spring|summer|autumn|fall|winter)"
    r"(?: of)?|in|on|during|of|en|el)[ -]$",
    re.IGNORECASE,
)
_PERIOD_NAME = _any_of(r"(?:this|last|next) (?:week|month)|est[ae] (?:semana|mes)|(?:semana|mes) pasad[oa]")
_RANGE = re.compile(r" ?(?:[-–]|to|and|or|until|through|y|a) ?")
_LAST_SEASON = re.compile(r"\b(last|this) (spring|summer|autumn|fall|winter)\b", re.IGNORECASE)
# As shares of a year, or of whatever period follows. Seasons are the northern ones.
_PARTS = {
    **dict.fromkeys(("early", "start", "beginning"), (0, 1 / 3)),
    **dict.fromkeys(("late", "end"), (2 / 3, 1)),
    **dict.fromkeys(("autumn", "fall"), (8 / 12, 11.7 / 12)),
    "mid": (1 / 3, 2 / 3),
    "spring": (2 / 12, 5.7 / 12),
    "summer": (5 / 12, 8.7 / 12),
    "winter": (-1 / 12, 2.7 / 12),
}


class Event(NamedTuple):
    """What a question about the past gives in place of a date, as in "who chaired before Nora took over?"."""

    words: str
    is_before: bool
    rest: str
    """The subject without it."""


@dataclass(frozen=True)
class Intent:
    subject: str
    """The question without the words that only say when."""
    today: date
    phrases: tuple[str, ...] = ()
    period: Period | None = None
    period_names: tuple[str, ...] = ()
    """Such as "this week": what a source may call the period in so many words."""
    wants_latest: bool = False
    wants_earliest: bool = False
    wants_former: bool = False
    wants_decision: bool = False
    wants_task: bool = False
    wants_attendance: bool = False
    wants_a_time: bool = False
    wants_last_meeting: bool = False
    event: Event | None = None

    @property
    def last_day(self) -> date:
        """The day as of which the question asks."""
        return min(self.period[1], self.today) if self.period else self.today

    @property
    def may_want_a_list(self) -> bool:
        """A bare word, such as "agreement", is looked for as a word."""
        looks_back = self.wants_earliest or self.wants_former
        return bool(self.period or _ASKS.search(self.subject)) and not (looks_back or self.phrases)

    @property
    def is_about_time(self) -> bool:
        orders = self.wants_latest, self.wants_earliest, self.wants_former, self.wants_last_meeting
        return bool(self.period) or any(orders)


def read_intent(text: str, today: date, language: str, date_order: str, *, has_days: bool) -> Intent:
    """Where no passage has a day, words of time are words like any others. So are those in a quoted phrase."""
    free = _PHRASE.sub(lambda phrase: "_" * len(phrase[0]), text)
    spans, period, orders, event = list[tuple[int, int]](), None, [False] * 3, None
    meeting = _LAST_MEETING.search(free) if has_days else None
    if has_days:
        for span, (first, last) in _periods(free, today, language, date_order):
            spans.append(span)
            period = (min(first, period[0]), max(last, period[1])) if period else (first, last)
        spans += [meeting.span()] if meeting else []
        rest = _blanked(free, spans)
        found = [[each.span() for each in cue.finditer(rest)] for cue in (_LATEST, _EARLIEST, _FORMER)]
        orders = list(map(bool, found))
        spans += [*found[0], *(each.span() for each in _VAGUE.finditer(rest) if period or meeting or found[0])]
        if frame := _STATUS_FRAME.match(rest) if found[0] else None:
            spans.append(frame.span())
        if not (period or meeting) and (named := _EVENT.search(rest)) and _PAST.search(_blanked(rest, [named.span()])):
            without = _blanked(text, [*spans, named.span(), *(each.span() for each in _VAGUE.finditer(rest))])
            event = Event(text[slice(*named.span("words"))], bool(named["before"]), " ".join(without.split()))
    subject = " ".join(_blanked(text, spans).split())
    decision, task, attendance, when = (bool(cue.search(free)) for cue in (_DECISION, _TASK, _ATTENDANCE, _WHEN))
    latest, earliest, former = orders
    wants = (latest, earliest, former, decision, task, attendance, when, bool(meeting))
    phrases, names = tuple(_PHRASE.findall(text)), tuple(_PERIOD_NAME.findall(free))
    subject = subject if period or meeting or re.search(r"\w", subject) else text
    return Intent(subject, today, phrases, period, names, *wants, event)


def without_table_words(subject: str) -> str:
    """Without the words that only ask for decisions, tasks or those present."""
    cues = (_DECISION, _TASK, _ATTENDANCE, _OF_A_LIST)
    return _blanked(subject, [found.span() for cue in cues for found in cue.finditer(subject)])


def _blanked(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in spans:
        text = text[:start] + " " * (end - start) + text[end:]
    return text


def _periods(text: str, today: date, language: str, date_order: str) -> Iterator[tuple[tuple[int, int], Period]]:
    """Each period, after the span of the words that say nothing else."""
    for found in _LAST_SEASON.finditer(text):
        seasons = [_part((date(year, 1, 1), date(year, 12, 31)), found[2]) for year in _years_around(today)]
        ended = [season for season in seasons if season[1] < today] or seasons
        nearest = min(seasons, key=lambda season: abs(season[0] + (season[1] - season[0]) / 2 - today))
        yield found.span(), ended[-1] if found[1].lower() == "last" else nearest
    times = find_times(text, today, language, date_order)
    for time, later in zip(times, [*times[1:], None], strict=False):
        lead = _LEAD.search(text, 0, time.char_start)
        if lead is None and time.quote.isdigit() and time.quote != text.strip(" ?"):
            # "The 2025 budget" may be discussed in 2024. The year is a word of the subject.
            continue
        is_range = later is not None and _RANGE.fullmatch(text, time.char_end, later.char_start)
        period = _part(time[3:], lead["part"]) if lead and lead["part"] else time[3:]
        if lead and lead["side"] and not is_range:
            period = _open_ended(time, lead["side"].lower(), today)
        yield (lead.start() if lead else time.char_start, time.char_end), period


def _years_around(day: date) -> range:
    return range(max(day.year - 2, date.min.year + 1), min(day.year + 2, date.max.year))


def _part(whole: Period, name: str) -> Period:
    (first, last), (start, end) = whole, _PARTS[name.lower()]
    return first + (last - first) * start, first + (last - first) * end


def _open_ended(time: Time, side: str, today: date) -> Period:
    if side.startswith(("before", "antes")):
        return date.min, time.first_day - timedelta(1)
    if side in ("until", "till", "by", "as of", "hasta"):
        return date.min, time.last_day
    if side.startswith(("after", "desp")):
        return time.last_day + timedelta(1), max(today, time.last_day + timedelta(1))
    return time.first_day, max(today, time.last_day) if side in ("since", "desde") else time.last_day
