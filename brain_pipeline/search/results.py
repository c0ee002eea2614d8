"""Turns a ranking into a result that keeps within a token budget."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cache, partial
from itertools import compress
from typing import Any, TypeVar

import numpy as np

from brain_pipeline.core.budget import count_tokens, pack
from brain_pipeline.schema.search import (
    Citation,
    Detail,
    Entity,
    Explanation,
    HitExplanation,
    PathStep,
    QueryResult,
    Stage,
)
from brain_pipeline.search.confidence import DOUBTFUL, confidence
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.engine import Ranking
from brain_pipeline.search.entities import named_entities, related_entities
from brain_pipeline.search.excerpts import Excerpt, choose_excerpts, opened
from brain_pipeline.search.index.arrays import Floats
from brain_pipeline.search.index.facts import STATUSES, Fact, Field
from brain_pipeline.search.phrases import has_phrase
from brain_pipeline.search.retrieval.lines import RankedLines, rank_lines

Named = TypeVar("Named", bound=Entity)

SUMMARIES_BELOW = 2000
STANDARD_UP_TO = 8000
UNLIMITED = 1 << 40
MAX_RELATIONS = 20
NAMES_SHARE = 0.15
"""The part of a budget that `entities` may take, and likewise `related`, when they are what is asked for."""
NAMES_SHARE_OTHERWISE = 0.03
LEAST_SHARE_OF_A_STATEMENT = 0.2


def detail_for(budget: int | None) -> Detail:
    if budget is None or budget > STANDARD_UP_TO:
        return "full"
    return "summary" if budget < SUMMARIES_BELOW else "standard"


def present(ranking: Ranking, detail: Detail, budget: int | None, k: int, *, explain: bool) -> QueryResult:
    matches, chosen, room = ranking.matches, ranking.route, UNLIMITED if budget is None else budget
    result = QueryResult(question=matches.question.text, strategy=chosen.strategy, detail=detail)
    if explain:
        result.explanation = Explanation(
            reason=chosen.reason, terms=matches.question.terms, stages_ms=ranking.stages_ms
        )
    if not len(ranking.rows):
        is_filtered = (matches.allowed != matches.corpus.is_current).any()
        result.message = f"Nothing in this brain{' that passes the filters' * bool(is_filtered)} is relevant."
        return result
    if chosen.names:
        is_asked = chosen.leading or matches.question.node_types
        names_room = int(room * (NAMES_SHARE if is_asked or detail != "summary" else NAMES_SHARE_OTHERWISE))
        result.entities = _within(named_entities(matches, chosen.names), names_room)
        result.related = _within(related_entities(matches, chosen.leading or chosen.names), names_room)
    result.tokens = sum(count_tokens(_line(entity)) for entity in (*result.entities, *result.related))
    by_line = _lines_of(ranking)
    choose = _whole_passages if detail == "full" or Stage.LINES in ranking.switched_off else _best_lines
    for excerpt, relations in choose(ranking, by_line, room - result.tokens, k):
        result.citations.append(_citation(ranking, by_line, excerpt, relations, explain))
        result.tokens += excerpt.tokens + sum(map(count_tokens, relations))
        ranking.cited.append(excerpt.row)
    if result.citations:
        result.confidence = confidence(ranking, by_line)
        if result.confidence < DOUBTFUL:
            result.message = "Nothing in this brain fits the question well. These passages are only the nearest."
    else:
        result.message = "Passages were found, but none fits in the budget. Raise it."
    return result


def _line(entity: Entity) -> str:
    return f"{entity.name} {entity.page or ''}"


def _within(entities: list[Named], budget: int) -> list[Named]:
    return entities[: len(pack(map(_line, entities), budget, cut=False))]


def _lines_of(ranking: Ranking) -> RankedLines:
    """The ranked lines, among them those of every passage that is to be cited."""
    by_line = ranking.by_line
    if by_line is None or not np.isin(ranking.rows, by_line.lines.rows).all():
        return rank_lines(ranking.matches, ranking.scores["total"], len(ranking.rows), widely=by_line is not None)
    return by_line


def _label_tokens(corpus: Corpus, row: int) -> int:
    segment, own = corpus.locate(row)
    return count_tokens(segment.sources.paths[segment.source[own]]) + count_tokens(
        segment.sources.titles[segment.source[own]]
    )


def _whole_passages(ranking: Ranking, by_line: RankedLines, room: int, k: int) -> Iterator[tuple[Excerpt, list[str]]]:
    corpus, lines = ranking.matches.corpus, by_line.lines
    for row in ranking.rows[:k].tolist():
        (segment, own), within = corpus.locate(row), np.flatnonzero(lines.rows == row)
        excerpt = opened(lines, int(within[by_line.within[within].argmax()]), _label_tokens(corpus, row))
        if not (texts := pack([segment.texts[own]], room - excerpt.label_tokens)):
            return
        excerpt = replace(excerpt, lines=set(within.tolist()), text=texts[0])
        relations = pack(_relations(corpus, row), room - excerpt.tokens, cut=False)
        room -= excerpt.tokens + sum(map(count_tokens, relations))
        yield excerpt, relations


def _best_lines(ranking: Ranking, by_line: RankedLines, room: int, k: int) -> Iterator[tuple[Excerpt, list[str]]]:
    total, label_tokens = ranking.scores["total"], cache(partial(_label_tokens, ranking.matches.corpus))
    chosen = choose_excerpts(by_line.lines, _line_scores(ranking, by_line), int(ranking.rows[0]), label_tokens, room, k)
    return ((chosen[row], []) for row in sorted(chosen, key=lambda row: (-total[row], row)))


def _line_scores(ranking: Ranking, by_line: RankedLines) -> Floats:
    scores: Floats = ranking.scores["total"][by_line.lines.rows] * by_line.within
    for phrase in ranking.matches.question.intent.phrases:
        scores += scores.max() * np.array([has_phrase(text, phrase) for text in by_line.lines.texts])
    return scores


def _citation(
    ranking: Ranking, by_line: RankedLines, excerpt: Excerpt, relations: list[str], explain: bool
) -> Citation:
    corpus, row = ranking.matches.corpus, excerpt.row
    segment, own = corpus.locate(row)
    sources, source = segment.sources, segment.source[own]
    speaking, speakers = by_line.lines.facts(Fact.SPEAKER)
    return Citation(
        path=sources.paths[source],
        source_id=sources.ids[source],
        node_id=corpus.graph.ids[corpus.graph.document[source]] if segment is corpus.compiled else None,
        title=sources.titles[source],
        origin=sources.kinds[source].partition("\n")[0],
        chunk_id=segment.chunk_ids[own],
        locator=segment.locators[own],
        stated_on=date.fromordinal(day) if (day := corpus.days[row]) else None,
        heading=excerpt.heading,
        speaker=next((corpus.graph.names[node] for node in speakers[speaking == excerpt.best, Field.NODE]), None),
        **_status(by_line, excerpt, ranking.matches.question.intent.today),
        text=excerpt.text,
        score=_rounded(ranking.scores["total"][row]),
        relations=relations,
        explanation=_explained(ranking, row) if explain else None,
    )


def _status(by_line: RankedLines, excerpt: Excerpt, today: date) -> dict[str, Any]:
    """As it stood on that day, of the statement in the best line that is shown and that bears on the question."""
    stating, statements = by_line.lines.facts(Fact.DECISION, Fact.TASK)
    scores = by_line.within[stating] * by_line.lines.marked(np.array(list(excerpt.lines)))[stating]
    if scores.max(initial=0) < LEAST_SHARE_OF_A_STATEMENT:
        return {}
    kind, closed, status = statements[scores.argmax(), [Field.KIND, Field.LAST_DAY, Field.STATUS]].tolist()
    if closed > today.toordinal():
        return {"status": "standing" if kind == Fact.DECISION else "open"}
    return {"status": STATUSES[status], "closed_on": date.fromordinal(closed) if closed else None}


def _relations(corpus: Corpus, row: int) -> list[str]:
    graph = corpus.graph
    stated = graph.relations[row][:MAX_RELATIONS].tolist() if row < len(corpus.compiled) else []
    return [f"{graph.names[start]} {graph.edge_types[kind]} {graph.names[end]}" for start, kind, end in stated]


def _explained(ranking: Ranking, row: int) -> HitExplanation:
    matches, scores, graph = ranking.matches, ranking.scores, ranking.matches.corpus.graph

    def path_of(passage: int) -> str:
        segment, own = matches.corpus.locate(passage)
        return segment.sources.paths[segment.source[own]]

    is_direct = Stage.RANK in scores and Stage.GRAPH in scores and scores[Stage.RANK][row] >= scores[Stage.GRAPH][row]
    return HitExplanation(
        stages={stage.value: _rounded(scores[stage][row]) for stage in Stage if stage in scores},
        terms=list(compress(matches.question.terms, (matches.by_term[:, row] > 0) & matches.question.is_telling)),
        is_evidence="standing" in scores and bool(scores["standing"][row]),
        path=[
            PathStep(
                from_path=path_of(hop.start),
                to_path=path_of(hop.end),
                via=None if hop.node is None else graph.names[hop.node],
                via_id=None if hop.node is None else graph.ids[hop.node],
            )
            for hop in (ranking.walk.path(row) if ranking.walk and not is_direct else [])
        ],
    )


def _rounded(score: float) -> float:
    return float(f"{score:.5g}")
