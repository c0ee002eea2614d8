"""What one source states by itself. It is stored, so a compile reads only the sources that are new."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from brain_pipeline.models.embedding.states import ReadStates
from brain_pipeline.schema.documents import Chunk, Document, Range
from brain_pipeline.schema.statements import STATUSES
from brain_pipeline.statements import cues, reports, rules, votes
from brain_pipeline.statements.candidates import Candidate, candidates
from brain_pipeline.statements.classifier import MARKED_CONFIDENCE, Judgement, classify_by_head, classify_by_rules
from brain_pipeline.statements.llm import Reading, Readings, placed
from brain_pipeline.statements.method import RULES
from brain_pipeline.statements.surroundings import context_of, heading_of, is_said_by_all

MAX_QUOTE_CHARS = 400
MAX_HEADING_CHARS = 160

_GOES_ON = (":", " is", " was", " to", " that", " on")


class Extracted(NamedTuple):
    """A decision, a task, or a report that something is `done` or `dropped`. JSON holds it as a list."""

    kind: str
    chunk_id: str
    char_start: int
    char_end: int
    quote: str
    heading: str | None
    context: str | None
    confidence: float
    model_id: str
    outcome: str | None = None
    """Of a task or a report that is marked as done or dropped."""
    listed_under: tuple[str, int, int, str] | None = None
    """The chunk, offsets and text of the name under which a list groups it."""
    is_said_by_all: bool = False
    """It has no speaker, even if it stands in someone's turn."""


def extract_documents(
    documents: Sequence[Document], read_states: ReadStates | None, readings: Readings | None = None
) -> dict[str, list[Extracted]]:
    """By source. Without `read_states`, the rules take the head's place."""
    by_source = {document.source_id: candidates(document.chunks, document.title) for document in documents}
    readings = readings or {}
    unread = [each for listed in by_source.values() for each in listed if each.line.chunk.chunk_id not in readings]
    judged = classify_by_head(unread, read_states) if read_states else classify_by_rules(unread)
    judgements = {id(each): [judgement] for each, judgement in zip(unread, judged, strict=True) if judgement}
    found: dict[str, list[Extracted]] = {}
    for document in documents:
        found[document.source_id] = rows = []
        by_chunk = {key: list(some) for key, some in groupby(by_source[document.source_id], _chunk_id)}
        for chunk in document.chunks:
            own = by_chunk.get(chunk.chunk_id, [])
            if reading := readings.get(chunk.chunk_id):
                rows += _extract_read(chunk, own, reading)
            else:
                found_here = [row for each in own for row in _extract(each, judgements.get(id(each), []))]
                rows += _with_their_lists(found_here, own)
    return found


def _chunk_id(candidate: Candidate) -> str:
    return candidate.line.chunk.chunk_id


def _with_their_lists(rows: Sequence[Extracted], candidates: Sequence[Candidate]) -> Iterator[Extracted]:
    """ "We agreed on:" is quoted with the items under it, as far as they fit and state nothing themselves."""
    opening = {each.span: each for each in candidates if each.has_children and each.span[1] == each.line.span[1]}
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        first = opening.get((row.char_start, row.char_end))
        if not (first and row.kind in STATUSES and _goes_on(row)):
            yield row
            continue
        limit = min(row.char_start + MAX_QUOTE_CHARS, following.char_start if following else len(first.line.chunk.text))
        below = (each.span[1] for each in candidates if each.span[1] <= limit and first.line in each.line.ancestors())
        end = max(below, default=row.char_end)
        yield row._replace(char_end=end, quote=first.line.chunk.text[row.char_start : end])


def _goes_on(row: Extracted) -> bool:
    """As "We agreed on:" and "Please review" do."""
    return row.quote.endswith(_GOES_ON) or "please" in row.quote.lower().split()[-2:-1]


def _extract(candidate: Candidate, judgements: Sequence[Judgement]) -> Iterator[Extracted]:
    """Reports are kept only where they have a day, since no other can be known to follow a task."""
    for judged in judgements:
        outcome = reports.marked_outcome(candidate.text, candidate.line) if judged.kind == "task" else None
        yield _extracted(candidate, *judged)._replace(outcome=outcome, listed_under=_listed_under(candidate))
    if candidate.line.chunk.stated_on and votes.has_ended(candidate):  # It ends the task of holding that vote.
        yield _extracted(candidate, "done", 1.0, RULES)
    elif not judgements and candidate.line.chunk.stated_on and (outcome := reports.reported_outcome(candidate)):
        mark = reports.marked_outcome(candidate.text, candidate.line if candidate.opens_line else None)
        subject = _shortened(reports.subject_of(candidate) or "", MAX_QUOTE_CHARS) or None
        yield _extracted(candidate, outcome, 1.0, RULES)._replace(outcome=mark, context=subject)


def _extract_read(chunk: Chunk, candidates: Sequence[Candidate], reading: Reading) -> list[Extracted]:
    """Of a chunk that an LLM has read. What the writer marked is still taken at their word."""
    told: dict[int, dict[str, Judgement]] = defaultdict(dict)
    rows: dict[tuple[int, str], Extracted] = {}
    for fact, candidate in placed(reading, candidates):
        if candidate:
            told[id(candidate)][fact.kind] = Judgement(fact.kind, fact.confidence, reading.model_id)
        else:
            start, end = chunk.widen(fact.char_start, fact.char_end)
            quote = _shortened(chunk.text[start:end], MAX_QUOTE_CHARS).removesuffix("…")
            place = chunk.chunk_id, start, start + len(quote), quote
            rows[start, fact.kind] = Extracted(fact.kind, *place, None, None, fact.confidence, reading.model_id)
    for candidate in candidates:
        kinds, marked = told[id(candidate)], rules.marked_kind(candidate)
        judged = [Judgement(marked, MARKED_CONFIDENCE, RULES)] if marked and marked not in kinds else [*kinds.values()]
        rows |= {(row.char_start, row.kind): row for row in _extract(candidate, judged)}
    return [rows[key] for key in sorted(rows)]


def _extracted(candidate: Candidate, kind: str, confidence: float, model_id: str) -> Extracted:
    chunk, (start, end) = candidate.line.chunk, _quoted(candidate)
    heading = heading_of(candidate)
    context = context_of(candidate, has_heading=bool(heading))
    return Extracted(
        kind,
        chunk.chunk_id,
        start,
        end,
        chunk.text[start:end],
        heading and _shortened(heading, MAX_HEADING_CHARS),
        _shortened(context, MAX_QUOTE_CHARS) if context and context != heading else None,
        confidence,
        model_id,
        is_said_by_all=kind == "decision" and is_said_by_all(candidate),
    )


def _quoted(candidate: Candidate) -> Range:
    """Of a long sentence, the whole words that hold its first cue. Of an outcome, also the tally before it."""
    (start, end), text = candidate.span, candidate.text
    if votes.is_carried(candidate) and end - (first := votes.start_of_the_result(candidate)) <= MAX_QUOTE_CHARS:
        return first, end
    if len(text) <= MAX_QUOTE_CHARS:
        return start, end
    cue = cues.DECIDED.search(text) or cues.PROMISED.search(text)
    if cue and cue.start() > MAX_QUOTE_CHARS * 0.75:
        return start + (text.find(" ", len(text) - MAX_QUOTE_CHARS) + 1 or len(text) - MAX_QUOTE_CHARS), end
    return start, start + len(_shortened(text, MAX_QUOTE_CHARS).removesuffix("…"))


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[: limit - 1].rsplit(' ', 1)[0]}…"


def _listed_under(candidate: Candidate) -> tuple[str, int, int, str] | None:
    parent = candidate.line.parent
    return (parent.chunk.chunk_id, *parent.span, parent.text) if parent and rules.is_name(parent.text) else None
