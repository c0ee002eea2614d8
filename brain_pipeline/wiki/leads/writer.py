"""Asks for the leads that are due, and turns the sentences that pass their checks into rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.errors import ModelError
from brain_pipeline.core.plurals import counted
from brain_pipeline.core.progress import Progress
from brain_pipeline.core.terms import words
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.tables import Frames
from brain_pipeline.models.llm import Llm
from brain_pipeline.schema.tables.review import LEADS, PERIOD_LEADS
from brain_pipeline.wiki.leads.checks import Cited, entailed, has_its_words, has_nli
from brain_pipeline.wiki.leads.requests import Lead, Request, lead_requests, parse_lead
from brain_pipeline.wiki.leads.stale import stale_leads, with_news

MAX_SENTENCES = 4


@dataclass
class Written:
    tables: dict[str, pl.DataFrame]
    counts: dict[str, int]
    reason: str | None = None
    """Why pages wait for the next compile."""
    warnings: list[str] = field(default_factory=list)


class LeadWriter:
    def __init__(self, tables: Frames, published: Frames, brain: BrainFolder, llm: Llm, *, replace_stale: bool) -> None:
        self._tables, self._brain, self._llm = tables, brain, llm
        self._stale, self.requests = stale_leads(tables, published), lead_requests(tables, brain)
        self._held_back = 0
        if not self._stale.is_empty() and not replace_stale:
            allowed, wanted = with_news(self.requests, tables, published), self.requests
            self.requests = [each for each in wanted if each.page in allowed or llm.stored(each.prompt) is not None]
            self._held_back = len(wanted) - len(self.requests)
        elif replace_stale:  # A page with nothing to go on any more has no reply to replace its lead.
            self._stale = self._stale.filter(pl.col("canonical_id").is_in([each.page for each in self.requests]))

    def write(self, domain: Domain, progress: Progress) -> Written:
        progress.start("Writing leads", len(self.requests))
        replies = self._llm.ask_all([request.prompt for request in self.requests], parse_lead, progress)
        answered = [(request, lead) for request, lead in zip(self.requests, replies, strict=True) if lead]
        sentences = [(request, each) for request, lead in answered for each in _sentences(request, lead)]
        waiting, reason = len(self.requests) - len(answered), "the LLM has not written theirs. Compile again."
        try:
            kept = self._checked(sentences, domain, progress)
        except ModelError as error:
            answered, sentences, kept = [], [], []
            waiting, reason = len(self.requests), f"the replies, which are kept, could not be checked: {error}"

        rows: dict[bool, list[dict[str, Any]]] = {False: [], True: []}
        ordinals: dict[str, int] = {}
        for request, sentence in kept:
            ordinal = ordinals[request.page] = ordinals.get(request.page, -1) + 1
            page = {"period" if request.is_period else "canonical_id": request.page, "ordinal": ordinal}
            rows[request.is_period] += (page | row for row in _citations(sentence))
        stale = self._stale.filter(~pl.col("canonical_id").is_in([request.page for request, _ in answered]))
        written = Written(
            {
                LEADS.name: pl.concat([LEADS.frame(rows[False]), stale]),
                PERIOD_LEADS.name: PERIOD_LEADS.frame(rows[True]),
            },
            {"unanswered": waiting, "lead_sentences": len(kept), "lead_sentences_dropped": len(sentences) - len(kept)},
            f"{counted(waiting, 'page')} must wait for a lead, because {reason}" if waiting else None,
        )
        if 2 * len(kept) < len(sentences):
            written.warnings.append(
                f"{len(sentences) - len(kept)} of the {len(sentences)} sentences that the LLM wrote for the wiki were "
                "dropped, as their quotes do not bear them out. A more capable model may do better."
            )
        if self._held_back:
            written.warnings.append(
                f"leads from an earlier prompt are kept, and the LLM was not asked about "
                f"{counted(self._held_back, 'page')}. `brain backfill --dry-run` prices that, and `brain backfill` "
                "does it."
            )
        return written

    def _checked(
        self, sentences: list[tuple[Request, Cited]], domain: Domain, progress: Progress
    ) -> list[tuple[Request, Cited]]:
        names = self._tables["nodes"].filter(pl.col("node_type").eq_missing(domain.type_of("person")))["name"]
        people, language = set(words(" ".join(names))), self._brain.config.brain.language
        kept = [(request, each) for request, each in sentences if has_its_words(each, people, language)]
        if kept and has_nli(self._brain):
            return list(compress(kept, entailed([each for _, each in kept], self._brain, progress)))
        return kept


def _sentences(request: Request, lead: Lead) -> Iterator[Cited]:
    for sentence in lead.sentences[:MAX_SENTENCES]:
        text = " ".join(re.sub(r" ?\[[\d, ]+\]", "", sentence.text).split())
        yield Cited(text, request.name, [quote for n, quote in enumerate(request.quotes, 1) if n in sentence.cites])


def _citations(sentence: Cited) -> list[dict[str, Any]]:
    """One for each passage. A decision or a task that has ended cites its ending too."""
    passages: dict[tuple[str, str], dict[str, None]] = {}
    for quote in sentence.quotes:
        for part in ("", "closed_"):
            if quote[f"{part}text_key"] and quote[f"{part}quote"]:
                place = quote[f"{part}source_id"], quote[f"{part}chunk_id"]
                passages.setdefault(place, {})[quote[f"{part}quote"]] = None
    return [
        {"text": sentence.text, "source_id": source_id, "chunk_id": chunk_id, "quote": " … ".join(quotes)}
        for (source_id, chunk_id), quotes in passages.items()
    ]
