"""The ranked channel: search results in the room that the rules leave, with themes standing in when it is small."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from brain_pipeline.core.budget import count_tokens, pack, shorten
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.bundle import Result
from brain_pipeline.schema.search import Citation

MIN_MEMBERS = 3
"""How many results a theme needs before its overview says more than they would in the same room."""

Themes = Mapping[str, Result]
"""The overview of each document's theme, by the document's node."""


class ThemedResult(NamedTuple):
    result: Result
    theme: Result | None


def theme_overviews(tables: Frames) -> Themes:
    overviews = {
        theme_id: Result(id=theme_id, kind="theme", source=name, text=overview.replace("\n", " | "))
        for theme_id, name, overview in tables["themes"].select("theme_id", "name", "overview").rows()
    }
    return {node: overviews[theme] for node, theme in tables["theme_members"].select("canonical_id", "theme_id").rows()}


def new_results(citations: Sequence[Citation], themes: Themes, left_out: Collection[str]) -> list[ThemedResult]:
    """A result is left out by its own id, its source's or its node's."""
    found: dict[str, ThemedResult] = {}
    for each in citations:
        is_memory = each.origin == "memory"
        own = each.path.removesuffix(".md") if is_memory else each.chunk_id
        if any(name in left_out for name in (own, each.chunk_id, each.source_id, each.node_id)):
            continue
        source = each.origin if each.origin in ("memory", "rollup") else each.path
        result = Result(id=own, kind="memory" if is_memory else "passage", source=source, text=each.text)
        result.circumstances = "" if is_memory else each.circumstances()
        theme = themes.get(each.node_id or "")
        found.setdefault(own, ThemedResult(result, None if theme is None or theme.id in left_out else theme))
    return list(found.values())


def line_of(result: Result) -> str:
    return " ".join(f"{_label(result)} {result.text}".split())


def fit_results(found: Sequence[ThemedResult], room: int) -> list[Result]:
    """The best result is never replaced, since it most often holds the answer."""
    results = [each.result for each in found]
    if (
        sum(count_tokens(line_of(result)) + 1 for result in results) > room
        and (stood := _with_themes(found)) != results
    ):
        # Or the first would leave no room for any overview, and the first overview none for the next.
        share = room // (1 + sum(result.kind == "theme" for result in stood))
        results = [
            _within(result, share) if place == 0 or result.stands_for else result for place, result in enumerate(stood)
        ]
    lines = pack(map(line_of, results), room, overhead=1)
    fitted = (_from_line(result, line) for result, line in zip(results, lines, strict=False))
    return [result for result in fitted if result.text]


def _with_themes(found: Sequence[ThemedResult]) -> list[Result]:
    members = Counter(each.theme.id for each in found if each.theme)
    results: dict[str, Result] = {}
    for place, (result, theme) in enumerate(found):
        if place and theme and members[theme.id] >= MIN_MEMBERS:
            results.setdefault(theme.id, theme.model_copy(update={"stands_for": []})).stands_for.append(result.id)
        else:
            results[result.id] = result
    return list(results.values())


def _within(result: Result, tokens: int) -> Result:
    return _from_line(result, shorten(line_of(result), tokens - 1))


def _from_line(result: Result, line: str) -> Result:
    return result.model_copy(update={"text": line[len(_label(result)) + 1 :]})


def _label(result: Result) -> str:
    about = ", ".join(filter(None, [result.source, result.circumstances]))
    return " ".join(f"- [{'theme: ' if result.kind == 'theme' else ''}{about}]".split())
