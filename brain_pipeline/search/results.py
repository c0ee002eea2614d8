"""Turns a ranking into a result that keeps within a token budget."""

from collections.abc import Iterator
from itertools import compress
from typing import TypeVar

from brain_pipeline.core.budget import MIN_USEFUL_TOKENS, count_tokens, pack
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
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.engine import Ranking
from brain_pipeline.search.entities import named_entities, related_entities
from brain_pipeline.search.excerpts import excerpt

Named = TypeVar("Named", bound=Entity)

SUMMARIES_BELOW = 2000
STANDARD_UP_TO = 8000
UNLIMITED = 1 << 40
TOKENS_PER_PASSAGE: dict[Detail, int] = {"summary": 80, "standard": 400, "full": UNLIMITED}
MAX_RELATIONS = 20
NAMES_SHARE = 0.15
"""The part of a budget that `entities` may take, and likewise `related`."""
SURE_COSINE = 0.7


def detail_for(budget: int | None) -> Detail:
    if budget is None or budget > STANDARD_UP_TO:
        return "full"
    return "summary" if budget < SUMMARIES_BELOW else "standard"


def present(ranking: Ranking, detail: Detail, budget: int | None, *, explain: bool) -> QueryResult:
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
        result.entities = _within(named_entities(matches, chosen.names), int(room * NAMES_SHARE))
        result.related = _within(related_entities(matches, chosen.leading or chosen.names), int(room * NAMES_SHARE))
    result.tokens = sum(count_tokens(_line(entity)) for entity in (*result.entities, *result.related))
    for citation, tokens in _citations(ranking, detail, room - result.tokens, explain):
        result.citations.append(citation)
        result.tokens += tokens
    if result.citations:
        result.confidence = _confidence(ranking, len(result.citations))
    else:
        result.message = "Passages were found, but none fits in the budget. Raise it."
    return result


def _line(entity: Entity) -> str:
    return f"{entity.name} {entity.page or ''}"


def _within(entities: list[Named], budget: int) -> list[Named]:
    return entities[: len(pack(map(_line, entities), budget, cut=False))]


def _citations(ranking: Ranking, detail: Detail, room: int, explain: bool) -> Iterator[tuple[Citation, int]]:
    """Each citation with what it takes: its path, its title, its text and its relations."""
    corpus, question = ranking.matches.corpus, ranking.matches.question
    for number, row in enumerate(ranking.rows.tolist()):
        segment, own = corpus.locate(row)
        sources, source = segment.sources, segment.source[own]
        path, title = sources.paths[source], sources.titles[source]
        label = count_tokens(path) + count_tokens(title)
        allowance = min(TOKENS_PER_PASSAGE[detail], room - label)
        if allowance < (MIN_USEFUL_TOKENS if number else 1):
            return
        if not (text := excerpt(segment.texts[own], allowance, question, corpus.language)):
            return
        tokens = label + count_tokens(text)
        relations = pack(_relations(corpus, row), room - tokens, cut=False) if detail == "full" else []
        tokens += sum(map(count_tokens, relations))
        room -= tokens
        citation = Citation(
            path=path,
            source_id=sources.ids[source],
            node_id=corpus.graph.ids[corpus.graph.document[source]] if segment is corpus.compiled else None,
            title=title,
            origin=sources.kinds[source].partition("\n")[0],
            chunk_id=segment.chunk_ids[own],
            locator=segment.locators[own],
            text=text,
            score=_rounded(ranking.scores["total"][row]),
            relations=relations,
            explanation=_explained(ranking, row) if explain else None,
        )
        yield citation, tokens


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


def _confidence(ranking: Ranking, cited: int) -> float:
    """The mean of how much of the question's words the first three citations hold, and how near the nearest is."""
    matches, rows, parts = ranking.matches, ranking.rows[: min(cited, 3)], list[float]()
    if Stage.KEYWORD in ranking.scores:
        is_held = matches.by_term[:, rows].any(axis=1)
        for name, mentions in zip(matches.question.names, matches.mentions[:, rows], strict=True):
            is_held |= name.terms & mentions.any()
        parts.append(float(matches.question.shares @ is_held))
    if matches.cosines is not None:
        parts.append(min(1.0, max(0.0, float(matches.cosines[rows].max()) / SURE_COSINE)))
    return round(sum(parts) / len(parts), 2)


def _rounded(score: float) -> float:
    return float(f"{score:.5g}")
