"""The standing decisions and open tasks that bear on a prompt, and how a statement is worded for an agent."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from brain_pipeline.core.bm25 import inverse_frequency
from brain_pipeline.core.terms import terms
from brain_pipeline.schema.statements import STATUSES, StatementItem
from brain_pipeline.search.index.segment import function_terms
from brain_pipeline.statements.listing import StatementReader

HOLDING = {statuses[0] for statuses in STATUSES.values()}
MAX_STATEMENTS = 6
LEAST_SHARE_OF_PROMPT = 0.5
LEAST_SHARE_OF_BEST = 0.5


class StandingStatements:
    """The decisions and tasks that still hold, by the terms of their words, their topic and their owner."""

    def __init__(self, reader: StatementReader, language: str) -> None:
        self._reader, self._language = reader, language
        self._threads = [each for each in reader.threads() if each[-1].status in HOLDING]
        self._holders: dict[str, list[int]] = defaultdict(list)
        self._stated_in: dict[str, list[int]] = defaultdict(list)
        for number, thread in enumerate(self._threads):
            latest = thread[-1]
            names = (reader.names.get(node or "") for node in (latest.topic_id, latest.owner_id))
            text = " ".join(filter(None, [latest.quote, latest.context, latest.heading, latest.owner_name, *names]))
            for term in set(terms(text, language)):
                self._holders[term].append(number)
            for each in thread:
                self._stated_in[each.chunk_id].append(number)

    def bearing_on(self, prompt: str, found_chunks: Collection[str]) -> list[StatementItem]:
        """The best first, and of equals the latest. A shared term counts by its rarity.

        A shared word is often chance. So a statement must have half of the prompt's weight, or else share two terms
        and stand in a passage that search found for the prompt.
        """
        asked = sorted(set(terms(prompt, self._language)) - function_terms(self._language))
        holders = [self._holders.get(term, []) for term in asked]
        weights = inverse_frequency(np.array([len(each) for each in holders]), len(self._threads))
        scores, shared, is_found = np.zeros((3, len(self._threads)))
        for numbers, weight in zip(holders, weights, strict=True):
            scores[numbers] += weight
            shared[numbers] += 1
        is_found[[number for chunk_id in found_chunks for number in self._stated_in.get(chunk_id, ())]] = 1
        # A term that no statement has would weigh most of all, so it counts like one that a single statement has.
        whole = np.minimum(weights, inverse_frequency(np.ones(1), len(self._threads))).sum()
        scores *= (scores >= LEAST_SHARE_OF_PROMPT * whole) | (shared * is_found >= 2)
        scores[scores < LEAST_SHARE_OF_BEST * scores.max(initial=0)] = 0
        best = np.argsort(scores, kind="stable")[::-1][:MAX_STATEMENTS]
        return [self._reader.item(self._threads[number]) for number in best if scores[number]]


def statement_line(item: StatementItem) -> str:
    """Its status, day, topic and words, what is known of it, and the id of its passage."""
    facts = [f"after “{item.context}”"] if item.context else []
    if item.kind == "task":
        facts.append(f"owner: {item.owner or 'nobody named'}")
    if item.due_on:
        facts.append(f"due {item.due_on}{', overdue' * item.is_overdue}")
    if item.first_stated_on != item.stated_on:
        facts.append(f"first stated {item.first_stated_on}")
    if item.is_doubtful:
        facts.append(f"may be no {item.kind}: read its passage")
    if item.closed_by:
        why = f": “{item.closed_quote}”" if item.closed_quote not in (None, item.quote) else ""
        facts.append(f"{item.status}{f' on {item.closed_on}' if item.closed_on else ''}{why}")
    lead = ", ".join(map(str, filter(None, [f"{item.status} {item.kind}", item.stated_on, item.topic])))
    said = "; ".join([f"“{item.quote}”", *facts])
    return " ".join(f"- {lead}: {said} [{item.path} {item.chunk_id}]".split())
