"""The filter stage: which passages a search may return, or pass through on a hop."""

import unicodedata
from datetime import date

import numpy as np

from brain_pipeline.core.errors import UsageError
from brain_pipeline.schema.search import Filters
from brain_pipeline.search.corpus import Corpus
from brain_pipeline.search.index.arrays import Mask
from brain_pipeline.search.index.segment import Sources, plain_tag
from brain_pipeline.search.phrases import holding_phrase

REMEMBERED_FILTERS = 32


def allowed_rows(filters: Filters, corpus: Corpus) -> Mask:
    """A passage must meet each kind of filter that is given, and any one value of that kind."""
    if (allowed := corpus.filtered.get(filters)) is None:
        by_source = [_allowed_sources(filters, segment.sources)[segment.source] for _, segment in corpus.segments]
        allowed = np.concatenate(by_source) & corpus.is_current
        allowed &= _has_day(filters, corpus)
        for word in filters.excluded:
            allowed &= ~holding_phrase(word, corpus, exactly=False)
        if filters.node_types:
            allowed &= _has_type(filters.node_types, corpus)
        if len(corpus.filtered) >= REMEMBERED_FILTERS:
            corpus.filtered.clear()
        corpus.filtered[filters] = allowed
    return allowed


def _has_day(filters: Filters, corpus: Corpus) -> Mask:
    """An undated passage lies between `since` and `until` by its source's day, and is never after `as_of`."""
    since, until = filters.since or date.min, filters.until or date.max
    if since > until:
        raise UsageError(f"the first day, {since}, is after the last, {until}. Swap them.")
    seen = np.concatenate([segment.sources.days[segment.source] for _, segment in corpus.segments])
    days = np.where(corpus.days > 0, corpus.days, seen)
    is_stated = corpus.days <= (filters.as_of or date.max).toordinal()
    return (days >= since.toordinal()) & (days <= until.toordinal()) & is_stated


def _allowed_sources(filters: Filters, sources: Sources) -> Mask:
    allowed = np.ones(len(sources.ids), bool)
    if filters.paths:
        allowed &= _has_path(filters.paths, sources)
    if kinds := {kind.casefold() for kind in filters.kinds}:
        allowed &= np.array([not kinds.isdisjoint(own.casefold().split("\n")) for own in sources.kinds], bool)
    # A tag takes in those nested under it, as in Obsidian.
    if tags := [f"\n{plain_tag(tag)}{end}" for tag in filters.tags for end in "\n/"]:
        allowed &= np.array([any(tag in f"\n{own}\n" for tag in tags) for own in sources.tags], bool)
    return allowed


def _has_path(globs: tuple[str, ...], sources: Sources) -> Mask:
    from pathspec import GitIgnoreSpec

    def composed(text: str) -> str:
        return unicodedata.normalize("NFC", text)

    try:
        spec = GitIgnoreSpec.from_lines(composed(glob).removeprefix("./") for glob in globs)
    except ValueError as error:
        raise UsageError(f"{error}. Write a path as in .gitignore, such as 'notes/*.md'.") from error
    return np.array([spec.match_file(composed(path)) for path in sources.paths], bool)


def _has_type(asked: tuple[str, ...], corpus: Corpus) -> Mask:
    """Passages that mention a node of these types, or whose source is one or is about one."""
    graph, wanted = corpus.graph, {name.casefold() for name in asked}
    if unknown := wanted - {name.casefold() for name in corpus.domain.nodes}:
        raise UsageError(f"there is no node type {min(unknown)}. Choose from {', '.join(corpus.domain.nodes)}.")
    is_wanted = np.array([name.casefold() in wanted for name in graph.type_names], bool)[graph.types]
    about = graph.subjects.owners()[is_wanted[graph.subjects.values.ravel()]]
    compiled = np.isin(corpus.compiled.source, about)
    compiled[graph.mentions.owners()[is_wanted[graph.mentions.values[:, 2]]]] = True
    # A source that waits for a compile has the type of its origin, such as Memory.
    recent = np.array([kind.partition("\n")[0] in wanted for kind in corpus.recent.sources.kinds], bool)
    return np.concatenate([compiled, recent[corpus.recent.source]])
