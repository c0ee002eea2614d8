"""Reads a vote as a whole: a motion or numbered options, perhaps a second, then a tally or an outcome.

Only the sentence that says that something won is a decision, and it is shown with what won. Most notes hold no vote, so
a pattern is compiled only when a sentence has one of a vote's words.
"""

from collections.abc import Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import islice, takewhile

from brain_pipeline.claims.commitment import Commitment, telling_terms
from brain_pipeline.claims.follow_up import LATE_DAYS, days_between
from brain_pipeline.claims.outcomes import phrases
from brain_pipeline.core.terms import words
from brain_pipeline.extraction.outline import Line
from brain_pipeline.statements import cues
from brain_pipeline.statements.candidates import Candidate

SENTENCES_SINCE_A_MOTION, SENTENCES_SINCE_AN_OPTION, SENTENCES_OF_A_RESULT = 16, 40, 3
FEWEST_TERMS_OF_A_MATTER = 3
SHARE_OF_A_SUBJECT = 0.6


class Step(Enum):
    OPTION = auto()
    MOTION = auto()
    SECOND = auto()
    PENDING = auto()
    """The vote is yet to be held or finished."""
    MAJORITY = auto()
    """A count with more for than against. What follows may still say that it was not enough."""
    CARRIED = auto()
    FAILED = auto()


WON = (Step.MAJORITY, Step.CARRIED)

_STEMS = tuple(
    """vot motion moci move propos propu nominat second option opcion alternative ballot quor unanim favo aye yes yea
    pass carrie resolution amendment absten abstain""".split()
)
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_OPTION = r"(?:option|alternative|proposal|opción) #?(?P<option>\d|(?-i:[A-F]))"
_PUT = rf"(?:motions?|votes?|resolution|amendment|moción|{_OPTION})(?: (?:to|that|on|for) [^,.;:]{{1,80}}?)?"
_IS = r"(?: (?:has|have|was|were|is|been|then|therefore|\w+ly|fue|queda))*"
_AYES, _NOES = r"yes(?:ses)?|ayes?|yeas?|in favou?r|a favor", r"no|noes|nays?|against|opposed?|en contra"
_SIGN = rf"\+(?=.*\d (?:{_NOES}))|-(?=\d+ (?:{_NOES}))"
"""Only a tally of both sides is written with signs. Elsewhere "+1" is one voice."""
_COUNT = (
    rf"(?<![\w#./+-])(?:{_SIGN})?(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)})"
    r"(?: ?(?:/|of|out of) ?\d+)?(?: \p{L}+){0,2}? "
)

_OPENS_AN_OPTION = rf"^\W*{_OPTION}(?=\W*[:.)(–—-])"
_FAILS = (
    rf"(?:{_PUT}|proposal){_IS} (?:fail(?:s|ed)|falls|defeated|lost|withdrawn|rechazada"
    r"|(?:did|does)(?: not|n't) (?:pass|carry)|not (?:carried|passed))"
    rf"|{_PUT}{_IS} rejected|^\W*(?:(?:vote|result|outcome)\W+)+(?:failed|defeated)|(?:noes|nays) have it"
)
_CARRIES = (
    rf"(?:{_PUT}|proposal){_IS} (?:pass(?:es|ed)|carrie[sd]|wins|won)(?! (?:to the|on to|over|forward|out|along)\b)"
    rf"|{_PUT}{_IS} (?:approved|adopted|accepted|chosen|selected|aprobada)|ayes have it"
    r"|^\W*(?:passed|carried)(?=\W*$|[,:;(]| (?:\d|with|by|unanim))"
    r"|vote(?: results?| on [^:]{1,60})?(?::| [-–—])\W*(?:approved|passed|unanimous(?:ly)?)"
    r"|(?:passe[sd]|carrie[sd]) unanimously"
)
_SUPPOSES = r"if|unless|once|when|until|assuming|si"
_ALL_FOR = r"all (?:\w+ ){0,4}?(?:ayes?|in favou?r)(?! of| say)"
_FOR, _AGAINST = (
    rf"{_COUNT}(?:{side})(?! of| on\b)|(?:{side}): ?(?P<count>\d+)" for side in (rf"{_AYES}|for(?=[,;])", _NOES)
)
_SCORE = r"(?<=vot\w+\W+(?:was |of )?)(?P<for>\d\d?) ?(?:-|–|-?to-?) ?(?P<against>\d\d?)(?![\w/])"
_PENDS = (
    r"(?:will|\w+'ll|shall|let'?s|going to|needs?|should|can|could|can't|cannot|must|please|want|like|ready|plan\w*)"
    r" (?:[^\s,;:]+ ){0,5}(?:votes?|voting|ballot)(?! members?| rep)"
    r"|(?:votes?|voting|ballot) (?:\w+ ){0,5}(?:will|to be|deferred|postponed|open|underway|ongoing|continues|closes)"
    r"|(?:no|not|\w+n't|without|defer\w*|postpon\w+) (?:\w+ ){0,2}(?:votes?|motion)(?! against)|once (?:\w+ )?voted"
    r"|votaremos|se votará"
)
_FALLS_SHORT = (
    r"(?:no|not|\w+n't|lack of|lost|without) (?:\w+ ){0,2}quor\w+|quorum (?:was |is )?(?:not|lost)"
    r"|deferred|postponed|tabled|moved? (?:\w+ )?to (?:discussion|e-?mail|the (?:mailing )?list|(?:the )?next)"
)
_MOVES = (
    r"motion(?:s|ed)?(?: (?:to|that|for|is|was)|(?=\W*:))|(?:made|makes|puts? forward|moved?s?) (?:a |the )?motion"
    rf"|(?<=^\W*{cues.NAME}:? )(?:moves|moved(?= that| to (?!the\b|an?\b)(?-i:\p{{Ll}}))|nominate[sd]?)"
    r"|call(?:s|ed|ing)? (?:for )?(?:a|the) vote"
    r"|(?<=^\W*)(?:(?:\w+ (?:and|&) )?vote (?:to|on|for)|propos(?:al|ed)(?=\W*:))|moción"
)
_SECONDS = r"seconded|(?<!(?:\d|few|of) )seconds(?=\W*$| (?:it|the|that)\b)|(?<=: |I |will )second|second(?=:)"
_HOLDS_A_VOTE = (
    r"(?:hold|call|run|start|open|schedule|organi[sz]e|set up|kick off|put (?:\w+ ){1,4}to)"
    r" (?:\w+ ){0,2}(?:votes?|ballot)|(?:will|to|'ll) vote"
)
_OF_VOTING = (
    rf"\(.*?\)|{_AYES}|{_NOES}|{_OPTION}|{'|'.join(_NUMBERS)}|(?:vot|motion|propos|resol|pass|carri|approv|accept|adopt"
    r"|unanim|abst|absent|oppos|object|disagree|agree|present|member|call|roll|voice|second|result|congrat)\w*"
)
_ASKS_WHETHER = (
    r"^\W*(?:should|shall|(?:do|can|will|are) we)\b.*\?|^(?:\w+ ){0,2}whether|[,:–—-] (?:should|shall) we .*\?"
)

_pattern = cache(phrases)


@lru_cache(maxsize=256)
def step_of(text: str) -> Step | None:
    """The part that a sentence has in a vote, by its words alone."""
    if not any(word.startswith(_STEMS) for word in words(text)):
        return None
    text = " ".join(cues.ADDRESS.sub("", text).split())
    if _reports(_FAILS, text):
        return Step.FAILED
    if _reports(_CARRIES, text):
        return Step.CARRIED
    if _pattern(_OPENS_AN_OPTION).match(text):
        return Step.OPTION
    if counted := _count(text):
        return counted
    if cues.asserts(cues.DECIDED, text) and not _pattern(r"^\W*(?:motion|propos\w+)").match(text):
        return None  # "We agreed to hold a vote" is a decision of its own.
    steps = ((_MOVES, Step.MOTION), (_SECONDS, Step.SECOND), (_PENDS, Step.PENDING))
    found = next((step for pattern, step in steps if _pattern(pattern).search(text)), None)
    return None if found and cues.asserts(cues.ASSENT, text) else found


def _reports(outcome: str, text: str) -> bool:
    """Only a doubt or a denial in its own clause counts: "Ana proposed it, none against, motion carried"."""
    if not (found := _pattern(outcome).search(text)) or _pattern(_SUPPOSES).search(text, 0, found.start()):
        return False
    return cues.asserts(_pattern(outcome), text[text.rfind(",", 0, found.start()) + 1 :])


def _count(text: str) -> Step | None:
    if cues.asserts(_pattern(_ALL_FOR), text):
        return Step.MAJORITY
    if score := _pattern(_SCORE).search(text):
        is_for = int(score["for"]) > int(score["against"]) or _pattern("against|reject").search(text)
        return Step.MAJORITY if is_for else Step.FAILED
    if not cues.asserts(_pattern(_FOR), text):
        return None
    ayes, noes = (_pattern(side).search(text) for side in (_FOR, _AGAINST))
    assert ayes
    return Step.MAJORITY if _number(ayes["count"]) > (_number(noes["count"]) if noes else 0) else Step.FAILED


def _number(count: str) -> int:
    return int(count) if count.isdigit() else _NUMBERS.index(count.lower())


def _step(candidate: Candidate) -> Step | None:
    return step_of(candidate.body if candidate.line.speaker else candidate.text)


def is_carried(candidate: Candidate) -> bool:
    """It says so in words, and gives no mere count."""
    return _step(candidate) is Step.CARRIED and has_won(candidate)


def has_won(candidate: Candidate) -> bool:
    """It is the last word of a vote that something won. Of "Six in favour. Motion carried.", the second sentence is."""
    step = _step(candidate)
    if step not in WON:
        return False
    if (
        step is Step.MAJORITY
        and candidate.before
        and _step(candidate.before) is Step.CARRIED
        and is_bare(candidate.body)
    ):
        return False  # It only gives the count of that outcome.
    for later in takewhile(lambda each: _step(each) not in (Step.MOTION, Step.OPTION), _rest_of_the_result(candidate)):
        if _step(later) is Step.CARRIED and is_bare(candidate.body):
            return step is Step.CARRIED and later.line is not candidate.line
        if step is Step.MAJORITY and (_step(later) is Step.PENDING or _undoes(later)):
            return False
    return step is Step.CARRIED or not _pattern(_FALLS_SHORT).search(candidate.text)


def has_ended(candidate: Candidate) -> bool:
    """It gives a vote's result, for or against."""
    return _step(candidate) is Step.FAILED or has_won(candidate)


def was_held(task: Commitment, report: Commitment) -> bool:
    """The task is to hold a vote, and a later day has the result of one on the same ticket or subject."""
    if not (task.kind == "task" and report.kind == "done" and 0 < days_between(task, report) <= LATE_DAYS):
        return False
    if not any(word.startswith(("vot", "ballot")) for word in words(task.claim.text)):
        return False
    if step_of(report.claim.text) not in (*WON, Step.FAILED) or not _pattern(_HOLDS_A_VOTE).search(task.claim.text):
        return False
    if task.tickets and report.tickets:
        return bool(task.tickets & report.tickets)
    said = {*report.terms, *report.terms_above, *report.topic}
    own = _pattern(_HOLDS_A_VOTE).split(task.claim.text)[-1]
    subjects = (telling_terms(_pattern(_OF_VOTING).sub("", text), task.language) for text in (own, task.heading))
    subject = next(filter(None, subjects), None)
    return bool(subject and len(subject.keys() & said) >= SHARE_OF_A_SUBJECT * len(subject))


def _undoes(later: Candidate) -> bool:
    return any(_pattern(each).search(later.text) for each in (_FAILS, _FALLS_SHORT))


def decides_nothing(candidate: Candidate) -> bool:
    """It is a step of a vote other than the winning one, or goes on to describe an option."""
    if step := _step(candidate):
        return not has_won(candidate) and (step is not Step.CARRIED or is_bare(candidate.body))
    has_a_cue = (cues.asserts(cue, candidate.body) for cue in (cues.DECIDED, cues.ASSENT))
    return _describes_an_option(candidate) and not any(has_a_cue)


def _describes_an_option(candidate: Candidate) -> bool:
    return any(step_of(text) is Step.OPTION for text in (candidate.line.text, *candidate.headings[:1]))


def is_only_put(candidate: Candidate) -> bool:
    """An option or a motion may be worded as a task, and is none."""
    is_moved = _step(candidate) in (Step.MOTION, Step.SECOND) and "will" not in words(candidate.body)
    return is_moved or step_of(candidate.line.text) is Step.OPTION


def answers_a_question(candidate: Candidate) -> bool:
    """A bare "Yes" or "No" of nobody in particular, right under "Should we ...?"."""
    line, said = candidate.line, words(candidate.text)
    if not (0 < len(said) <= 2 and said[-1] in ("yes", "no") and candidate.opens_line and line.parent):
        return False
    is_someones = line.speaker or (len(said) == 2 and not said[0].endswith("ly"))  # Unlike "Generally, yes".
    return not (is_someones or candidate.text.endswith("?")) and bool(_pattern(_ASKS_WHETHER).search(line.parent.text))


def is_bare(text: str) -> bool:
    """A result that does not say what was voted on."""
    return (
        step_of(text) in WON and len(telling_terms(_pattern(_OF_VOTING).sub("", text), "en")) < FEWEST_TERMS_OF_A_MATTER
    )


def start_of_the_result(candidate: Candidate) -> int:
    """Where the tally begins that precedes an outcome on its line."""
    counts = _pattern(rf"{_COUNT}(?:{_AYES}|{_NOES})|{_ALL_FOR}")
    own = takewhile(lambda each: each.line is candidate.line and counts.search(each.text), candidate.earlier())
    return min((each.span[0] for each in islice(own, SENTENCES_OF_A_RESULT)), default=candidate.span[0])


def what_was_put(candidate: Candidate) -> str | None:
    """The option that a result names, or else the latest motion of its item that no earlier result has settled."""
    if named := _chosen_option(candidate.text):
        earlier = islice(candidate.earlier(), SENTENCES_SINCE_AN_OPTION)
        return next((each.line.text for each in earlier if _option_of(each) == named.lower()), None)
    if not (_step(candidate) in WON or cues.ASSENT.search(candidate.body)):
        return None
    for each in islice(candidate.earlier(), SENTENCES_SINCE_A_MOTION):
        is_over = _step(each) in (Step.CARRIED, Step.FAILED) or cues.asserts(cues.ASSENT, each.body)
        if (is_over and each.line is not candidate.line) or not _share_an_item(each.line, candidate.line):
            break
        if _step(each) is Step.MOTION and len(telling_terms(_pattern(_OF_VOTING).sub("", each.body), "en")) > 1:
            return each.text
    return None


def _share_an_item(earlier: Line, line: Line) -> bool:
    """Lines that are not nested share the heading or the label above them."""
    item = _item_of(line)
    return _item_of(earlier) is item or (item is line and earlier.parent is line.parent)


def _chosen_option(text: str) -> str | None:
    """The one that it says has won, or the only one that it names, as "We agreed on option B" does."""
    if not any(word.startswith(("option", "opcion", "alternative", "proposal")) for word in words(text)):
        return None
    won, named = _pattern(_CARRIES).search(text), set(_pattern(_OPTION).findall(text))
    return (won and won["option"]) or (named.pop() if len(named) == 1 else None)


def _option_of(candidate: Candidate) -> str | None:
    """Its number or letter: after "Option", or as an item of a numbered list."""
    if found := _pattern(_OPENS_AN_OPTION).match(candidate.text):
        return found["option"].lower()
    bullet = candidate.line.chunk.text[: candidate.span[0]].rpartition("\n")[2].strip()
    return bullet[:-1].lower() if candidate.opens_line and bullet.endswith((".", ")")) else None


def _item_of(line: Line) -> Line:
    """The outermost list item that it stands in."""
    return [line, *(each for each in line.ancestors() if each.depth is not None)][-1]


def _rest_of_the_result(candidate: Candidate) -> Iterator[Candidate]:
    """The next few sentences, up to another item of the agenda."""
    line, later = candidate.line, candidate.after
    is_nested = _item_of(line) is not line
    for _ in range(SENTENCES_OF_A_RESULT):
        if not later or (is_nested and line.parent not in set(later.line.ancestors())):
            return
        if not is_nested and later.line is not line and later.line.depth == 0 and later.has_children:
            return
        yield later
        later = later.after
