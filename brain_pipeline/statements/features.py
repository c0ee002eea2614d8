"""What the head sees of a sentence besides its tokens' states: its words, their shapes, cues, layout and context.

A feature is a string, which is hashed to a column. After any change here, fit this head and memory's again.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

import regex

from brain_pipeline.claims import outcomes
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.statements import cues, rules
from brain_pipeline.statements.candidates import Candidate

COLUMNS = 1 << 17
CONTEXT_COLUMNS = 1 << 12
MAX_TOKENS = 60
MAX_NEIGHBOUR_CHARS = 200
TEXTS_KEPT = 4096
"""A text is read as a sentence, as a neighbour and as a heading, and an agenda repeats from week to week."""

_OF_WORDS = ("word", "stem", "pair", "shape")

_SCALES = {"marked": 4.0, "cued": 3.0, "cue": 3.0, "class": 2.5}
"""These hold from team to team. A larger value lets the fit give them more weight than it gives to words."""
_TOKEN = regex.compile(r"https?://\S+|@[\w-]+|\w+(?:[-./]\w+)*|['’]\p{L}+|[?:;,(\[+]")
_GRAMMAR = frozenset(
    """will 'll would should could can may might must shall need needs going please let 's 't not no we i you he she
    they it to is are was were be been has have had do did if ? : ; , ( [ +""".split()
)
_CUES = {
    name: getattr(cues, name) for name in "DECIDED ASSENT PROMISED ASSIGNED DOUBTED TASK_LABEL DECISION_LABEL".split()
} | {name: getattr(outcomes, name) for name in ("DENIED", "FINISHED", "REVERSED")}
# Too weak for a rule. A class lets a word that the labels seldom have borrow the weight of its kin.
_CLASSES = {
    name: outcomes.phrases(pattern)
    for name, pattern in {
        "settled": "concluded|determined|opted|picked|selected|chose|chosen|landed on|settled|ruled|came down|outcome",
        "accepted": "accepted|adopted|ratified|endorsed|authori[sz]ed|granted|signed off|green-?lit|confirmed|blessed",
        "refused": "rejected|declined|denied|vetoed|turned down|ruled out|against",
        "voted": r"unanimous\w*|passe[sd]|carrie[sd]|elected|appointed|in favou?r|ayes?|abstentions?|seconded|voted",
        "accord": "agree|agrees|agreement|consensus|aligned|on board|supports?|supportive|ok with|fine with|approves?",
        "unopposed": r"no(?: \S+){0,2} (?:concerns?|opposition|dissent|blockers?)|no ?(?:one"
        r"|body) (?:\w+ )?(?:obj|opp)\w+",
        "onward": r"go(?:ing)? (?:ahead|forward|with)|mov(?:e|ing) (?:ahead|forward)|proceed\w*"
        r"|from now on|stick\w* with",
        "deferred": r"postponed|deferred|tabled|on hold|cancell?ed|skip\w*|ran out of time",
        "collective": r"(?:we|group|team|board|council|committee|everyone|all)(?:'ll| will| won't"
        r"| are going| is going)",
        "talk": r"discuss\w*|talked|asked|noted|mention\w+|presented|explained|raised|wonder\w*|thinks?|thought",
        "sought": r"(?:seek\w*|need\w*|ask\w* for|get|reach|build|await\w*|pending|request\w*|for|any) (?:\w+ )?"
        r"(?:approval|consensus|agreement|decisions?|votes?|objections?)",
        "earlier": r"previously|already|last (?:week|time|meeting|year|month)|ago|had|originally|earlier",
        "errand": r"follow[- ]up|reach out|circle back|look into|take a look|check (?:with|on|in)|get back|ping|draft"
        r"|write up|put together|set up|schedule|send|(?:open|file|create|submit) an?",
        "offered": r"offer\w+|happy to|willing to|signed up|takes? (?:this|that|it|on)|plans? (?:to"
        r"|on)|intends? to|owns",
        "due": r"by (?:the )?(?:end|next|tomorrow|eo[dwm]|\w+day)|(?:this|next) (?:week|meeting)|tomorrow|asap|today",
    }.items()
}
_HEADINGS = {
    name: getattr(cues, name) for name in "TASK_HEADING DECISION_HEADING ROLL_CALL_HEADING AGENDA_HEADING".split()
}


def features(candidate: Candidate) -> list[str]:
    return list(dict.fromkeys(_features(candidate)))


def feature_values(own: Sequence[str]) -> dict[int, float]:
    """By column. The words of a long sentence count for less, or their number would outweigh its cue."""
    of_words = (10 / (4 + sum(feature.startswith("word ") for feature in own))) ** 0.5
    scales = _SCALES | dict.fromkeys(_OF_WORDS, of_words)
    return {_column(each, COLUMNS): scales.get(each.partition(" ")[0], 1.0) for each in own}


def _features(candidate: Candidate) -> Iterator[str]:
    tokens = _tokens(candidate.body)
    shapes = [_shape(token) for token in tokens]
    yield from (f"word {token}" for token in tokens)
    yield from (f"stem {token[:5]}" for token in tokens if len(token) > 4)
    yield from (f"pair {one} {other}" for one, other in pairwise(["^", *tokens, "$"]))
    yield from (f"shape {' '.join(three)}" for three in zip(["^", *shapes], shapes, shapes[1:], strict=False))
    yield from (f"opens {' '.join(shapes[:count])}" for count in (1, 2, 3))
    yield from _layout(candidate, tokens)
    yield from _cued(candidate)
    yield from _context(candidate)


def _tokens(text: str) -> list[str]:
    """Names, numbers and addresses lose their spelling, which says more of a team than of a sentence."""
    lexicon, tokens = lexicon_for("en"), list[str]()
    found = _TOKEN.findall(text.replace("’", "'"))[:MAX_TOKENS]
    for place, token in enumerate(found):
        plain = token.lower()
        if plain.startswith("http"):
            plain = "URL"
        elif token[0].isdigit():
            plain = "NUMBER"
        elif token[0] == "@" or (token[0].isupper() and plain not in _GRAMMAR and plain not in lexicon.function_words):
            following = found[place + 1] if place + 1 < len(found) else ""
            is_subject = following in ("will", "to", "and", ",", "is", "has", "can") and not lexicon.is_ordinary(plain)
            is_word = token[0] != "@" and plain not in lexicon.given_names and (place == 0 or token.isupper())
            if not is_word or (is_subject and not plain.endswith(("ed", "ing", "sus", "ion"))):
                plain = "NAME"
        if plain != "NAME" or tokens[-1:] != ["NAME"]:
            tokens.append(plain)
    return tokens


def _shape(token: str) -> str:
    lexicon = lexicon_for("en")
    if token in _GRAMMAR or token.isupper() or token in lexicon.function_words:
        return token
    ending = next((ending for ending in ("ed", "ing", "ly", "s") if token.endswith(ending)), "")
    return f"-{ending}" if ending else "VERB" if token in lexicon.verbs else "WORD"


def _layout(candidate: Candidate, tokens: list[str]) -> Iterator[str]:
    line = candidate.line
    yield f"length {min(len(tokens).bit_length(), 6)}"
    yield f"place {candidate.opens_line} {candidate.span[1] == line.span[1]}"
    yield f"parent {candidate.has_children} {line.parent is not None and line.parent.depth is not None}"
    yield f"box {line.is_checked if candidate.opens_line else None}"
    yield f"ends {candidate.body[-1:] if candidate.body[-1:] in '?:!' else ''}"
    is_spoken = bool(line.speaker or cues.SPOKEN.match(line.text))
    yield f"spoken {is_spoken}"
    yield from (f"spoken {is_spoken} {token}" for token in tokens if token in _GRAMMAR)
    yield from (f"label {token}" for token in _tokens(candidate.label))


def _cued(candidate: Candidate) -> Iterator[str]:
    yield from (f"{'cue' if name in _CUES else 'class'} {name}" for name in _cues_in(candidate.body))
    yield f"marked {rules.marked_kind(candidate)}"
    yield f"cued {rules.cued_kind(candidate)}"


def _context(candidate: Candidate) -> Iterator[str]:
    headings = candidate.headings
    for depth, heading in enumerate(headings[:2]):
        yield from (f"under {depth} {name}" for name in _kinds_of_heading(heading))
    if headings:
        above = _tokens(headings[0])
        yield from (f"under {token}" for token in above if len(above) <= 4)
        yield from (f"under {name}" for name in _cues_in(headings[0]) if name in _CUES)
        yield f"under {headings[0].endswith(':')} {'DECIDED' in _cues_in(headings[0])}"
    if before := candidate.before:
        is_same_line = before.line is candidate.line
        yield f"before {is_same_line} {rules.marked_kind(before) or rules.cued_kind(before)}"
        yield f"before asks {before.body.endswith('?')}"


def context_columns(candidate: Candidate, own: Iterable[str]) -> list[int]:
    """What the network is told besides the sentence's words. `own` are the sentence's features."""
    found = [feature for feature in own if feature.partition(" ")[0] not in (*_OF_WORDS, "opens")]
    found += _neighbours(candidate)
    return sorted({_column(feature, CONTEXT_COLUMNS) for feature in found})


def _neighbours(candidate: Candidate) -> Iterator[str]:
    """A bare "Yes" is a decision after "Shall we buy it?", and an opinion among other people's answers."""
    line, headings = candidate.line, candidate.headings
    for side, text in zip(("parent", "grandparent"), headings, strict=False):
        yield from (f"{side} {sign}" for sign in _signs(text))
    for side, other in (("before", candidate.before), ("after", candidate.after)):
        if other is None:
            yield f"{side} nothing"
            continue
        place = "line" if other.line is line else "sibling" if other.line.parent is line.parent else "other level"
        yield f"{side} {place}"
        yield f"{side} labelled {bool(other.label or other.line.speaker)} {bool(candidate.label or line.speaker)}"
        yield from (f"{side} {sign}" for sign in _signs(other.body))


@lru_cache(maxsize=TEXTS_KEPT)
def _signs(text: str) -> list[str]:
    """Of a text near the sentence: its cues, how it opens and ends, and its words if they are few."""
    text = text[:MAX_NEIGHBOUR_CHARS]
    tokens = _tokens(text)
    return [
        *_cues_in(text),
        *_kinds_of_heading(text),
        f"ends {text[-1:] if text[-1:] in '?:.' else ''}",
        f"opens {' '.join(map(_shape, tokens[:2]))}",
        *(f"word {token[:6]}" for token in (tokens if len(tokens) <= 4 else tokens[:1])),
    ]


@lru_cache(maxsize=TEXTS_KEPT)
def _cues_in(text: str) -> list[str]:
    return [name for name, cue in (_CUES | _CLASSES).items() if cue.search(text)]


@lru_cache(maxsize=TEXTS_KEPT)
def _kinds_of_heading(text: str) -> list[str]:
    return [name for name, cue in _HEADINGS.items() if cue.search(text)]


def _column(feature: str, columns: int) -> int:
    return crc32(feature.encode(errors="replace")) % columns
