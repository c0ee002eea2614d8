"""Reads a question: its terms, and the nodes that it names. Only a pair of double quotes is syntax."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from brain_pipeline.core.bm25 import inverse_frequency
from brain_pipeline.core.terms import is_unspaced, terms, token_terms, tokens, words
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.schema.documents import Chunk, Document, Span
from brain_pipeline.schema.facts import NodeFact
from brain_pipeline.search.capitals import typed_names
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.index.arrays import Floats, Ints, Mask
from brain_pipeline.search.index.graph import name_key
from brain_pipeline.search.intent import Intent, read_intent

MAX_TERMS = 64
"""Of a longer question, the rarest terms count."""
MAX_NAMES = 16
LEAST_DATED_SHARE = 0.05
"""In a library with fewer dated passages, "the last emperor" and "born in 1992" do not ask for notes of a time."""
MAX_NAME_WORDS = 16
CERTAINTY_OF_CAPITALS = 0.7
"""That "the author of Brand" means the play, though the sources mostly use the word otherwise."""
FUNCTION_WORD_WEIGHT = 0.1
"""Enough to break a tie, and no more."""
EVENT_WEIGHT = 0.3
"""The words of an event have given their day. In full, they would bring the event itself before what followed it."""


class Name(NamedTuple):
    nodes: Ints
    things: Ints
    """Those of the nodes, each once, however many namesakes share it."""
    terms: Mask
    """Which of the question's terms spell it."""
    certainty: float
    """From 0 to 1: how often these words mean the node where the sources use them."""
    is_reference: bool = False
    """Whether the domain's rules read its id from the text, as they do for a verse."""


@dataclass(frozen=True)
class Question:
    text: str
    terms: list[str]
    weights: Floats
    """Each term's inverse document frequency."""
    is_telling: Mask
    """False for function words, unless the question has no others."""
    typed_names: list[str]
    """The runs of words that it writes with capitals."""
    is_capitalised: Mask
    """Whether each term is a telling word of one."""
    names: list[Name]
    node_types: list[str]
    """The types that it asks for, as "which verses" does."""
    intent: Intent
    is_only_a_period: bool
    """Whether it has no subject, as "what happened in March?" has none."""

    @cached_property
    def shares(self) -> Floats:
        """Each term's part in what the question asks. They add up to 1."""
        weights = self.weights * self.is_telling
        shares: Floats = weights / (weights.sum() or 1)
        return shares


def read_question(text: str, corpus: Corpus, today: date, allowed: Mask) -> Question:
    """`allowed` are the passages among which "the last meeting" is looked for."""
    whole = " ".join(text.encode(errors="replace").decode().split())
    intent = read_intent(whole, today, corpus.language, corpus.date_order, has_days=corpus.dated_share > 0)
    is_written = intent.period is not None and corpus.written_in(*intent.period).any()
    if (intent.is_about_time or intent.event) and not is_written and corpus.dated_share < LEAST_DATED_SHARE:
        intent = read_intent(whole, today, corpus.language, corpus.date_order, has_days=False)
    if intent.wants_last_meeting and (day := corpus.last_meeting(intent.last_day, allowed)):
        intent = replace(intent, period=(day, day))
    return question_of(whole, intent, corpus)


def question_of(whole: str, intent: Intent, corpus: Corpus) -> Question:
    is_written = intent.period is not None and corpus.written_in(*intent.period).any()
    # A rollup may call its own period "this week". Where nothing was written in a period, its words have to do.
    text = whole if intent.period and not is_written else " ".join([intent.subject, *intent.period_names])
    holders = _terms_with_holders(text, corpus)
    kept = sorted(holders, key=lambda term: (holders[term] == 0, holders[term]))[:MAX_TERMS]
    counts = np.array([holders[term] for term in kept], np.int32)
    empty = corpus.function_terms - set(terms(" ".join(_named_periods(text, corpus.language)), corpus.language))
    is_telling = np.array([term not in empty for term in kept], bool)
    is_only_a_period = bool(intent.period) and not has_subject(intent.subject, corpus)
    is_telling |= not is_telling.any() and not is_only_a_period
    is_telling &= not is_only_a_period
    weights = inverse_frequency(counts, len(corpus)) * np.where(is_telling, 1, FUNCTION_WORD_WEIGHT).astype(np.float32)
    if intent.event and intent.period:
        in_event, in_rest = (_spelling(part, kept, corpus) for part in (intent.event.words, intent.event.rest))
        weights[in_event & ~in_rest] *= EVENT_WEIGHT
    references, typed = list(_references(text, kept, corpus)), typed_names(whole)
    names = [
        name
        for name in _names(text, kept, set(map(name_key, typed)), corpus)
        if (name.terms & is_telling).any() and not any((name.terms <= other.terms).all() for other in references)
    ]
    names = [*references, *names][:MAX_NAMES]
    is_free = is_telling & ~np.any([name.terms for name in names], axis=0)
    free = set(compress(kept, is_free))
    types = [node_type for node_type, own in corpus.type_terms.items() if own & free]
    is_capitalised = _spelling(" ".join(typed), kept, corpus) & is_telling
    return Question(whole, kept, weights, is_telling, typed, is_capitalised, names, types, intent, is_only_a_period)


def has_subject(text: str, corpus: Corpus) -> bool:
    return not corpus.function_terms.issuperset(terms(text, corpus.language))


def _named_periods(text: str, language: str) -> list[str]:
    asked = f" {' '.join(words(text))} "
    return sorted(period for period in lexicon_for(language).periods if f" {period} " in asked)


def _terms_with_holders(text: str, corpus: Corpus) -> dict[str, int]:
    holders: dict[str, int] = {}
    for token in tokens(text):
        found = token_terms(token, corpus.language)
        if is_unspaced(token) and len(words(token)) == 2:
            found = found[:1]  # Two characters are one word, and each alone is another.
        counts = {term: corpus.holder_count(term) for term in found}
        if len(found) > 1:
            # Where no source joins words or letters as the question does, they count one by one.
            parts = [term for term in found if len(words(term)) == 1]
            counts = {term: count for term, count in counts.items() if count or term in parts or not parts}
        holders |= counts
    return holders


def _spelling(text: str, asked: list[str], corpus: Corpus) -> Mask:
    own = set(terms(text, corpus.language))
    return np.array([term in own for term in asked], bool)


def _names(text: str, asked: list[str], typed: set[str], corpus: Corpus) -> Iterator[Name]:
    """The longest names of the graph that stand in the question, in whatever case. `typed` have capitals there."""
    graph, parts, reached = corpus.graph, words(text), 0
    for start in range(len(parts)):
        for end in range(min(len(parts), start + MAX_NAME_WORDS), max(start, reached), -1):
            if (key := graph.key_numbers.get(" ".join(parts[start:end]))) is None:
                continue
            reached, nodes = end, graph.named[key]
            spelled = _spelling(("" if is_unspaced(parts[start]) else " ").join(parts[start:end]), asked, corpus)
            if spelled.any():
                things = np.unique(graph.thing[nodes])
                as_name = max(graph.holders.sizes(things).max(), graph.about.sizes(things).max())
                as_words = _holding_all(list(compress(asked, spelled)), corpus)
                least = CERTAINTY_OF_CAPITALS * (graph.keys[key] in typed)
                yield Name(nodes, things, spelled, float(np.clip(as_name / max(as_words, 1), least, 1)))
            break


def _holding_all(some: list[str], corpus: Corpus) -> int:
    """The number of passages that hold all these terms. The three rarest, which come first, are enough to tell."""
    rows = np.concatenate([corpus.holders(term)[0] for term in some[:3]])
    return int((np.bincount(rows) == len(some[:3])).sum())


def _references(text: str, asked: list[str], corpus: Corpus) -> Iterator[Name]:
    """The nodes whose ids the domain's rules read from the question, as they would from a source."""
    chunk = Chunk("", "", text, "", [Span("prose", 0, len(text))], [])
    document = Document("question", "question", "question", "text", "", corpus.language, [], [], {}, None, [chunk])
    found: dict[tuple[int, int], list[int]] = {}
    for rule in corpus.domain.rules:
        for fact in rule(document, chunk, []):
            if isinstance(fact, NodeFact) and fact.span and fact.id in corpus.graph.node_numbers:
                found.setdefault(fact.span, []).append(corpus.graph.node_numbers[fact.id])
    for (start, end), nodes in found.items():
        things, spelled = np.unique(corpus.graph.thing[nodes]), _spelling(text[start:end], asked, corpus)
        yield Name(np.unique(nodes), things, spelled, 1.0, is_reference=True)
