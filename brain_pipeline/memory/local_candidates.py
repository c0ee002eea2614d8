"""Makes candidate memories from a cluster of events, with no LLM: each is one of their sentences, word for word."""

import re
from collections.abc import Iterator

from brain_pipeline.memory import cues
from brain_pipeline.memory.clusters import Cluster
from brain_pipeline.memory.drafts import MAX_DRAFT_CHARS, Draft
from brain_pipeline.memory.lasting import judge
from brain_pipeline.memory.scores import BASES, score
from brain_pipeline.memory.text import first_line
from brain_pipeline.schema.events import StoredEvent
from brain_pipeline.statements.method import RULES

MAX_DRAFTS_OF_AN_AGENT = 3
"""From one event. An agent's replies are long and full of facts, and each draft waits for a person."""

_WRAP = re.compile(r"(?<=\S)\n(?=[^\s*•-])")
_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_BULLET = re.compile(r"^[ \t]*[-*•] ", re.MULTILINE)


def draft_locally(cluster: Cluster, method: str) -> list[Draft]:
    """A cluster in which nothing stands out still gives its best candidate, so that its rejection states why.

    Commits give none that way: the diary and the rollups tell of them.
    """
    standing_out, others = list[Draft](), list[Draft]()
    for event in cluster:
        drafts = list(_drafts(event, method))
        own = [each for each in drafts if _value(each) > BASES["none"][0]]
        standing_out += sorted(own, key=_value, reverse=True)[:MAX_DRAFTS_OF_AN_AGENT] if event.by_agent else own
        if event.source != "commit":
            others += drafts or [Draft(first_line(event.text, MAX_DRAFT_CHARS), "fact", "none", (event,))]
    return standing_out or sorted(others, key=lambda each: (_value(each), len(each.text)))[-1:]


def _drafts(event: StoredEvent, method: str) -> Iterator[Draft]:
    if event.source == "task" and event.action.lower() in cues.FINISHED:
        text = first_line(event.text, MAX_DRAFT_CHARS)
        yield Draft(text, "fact", "finished", (event,), source_ref=f"task:{event.ref[:900]}")
    elif event.source == "todo":
        yield Draft(first_line(event.text, MAX_DRAFT_CHARS), "fact", "task", (event,))
    else:
        # Commits are many, and their rules and facts are about their own code. Only a plain decision counts.
        text, is_commit = _CODE.sub("\n\n", event.text), event.source == "commit"
        for each in judge(_BULLET.sub("", _WRAP.sub(" ", text) if is_commit else text), RULES if is_commit else method):
            if each.kind == "decision" or not is_commit:
                yield Draft(each.text, each.kind, each.basis, (event,), importance=each.score)


def _value(draft: Draft) -> float:
    return score(draft, 0).value
