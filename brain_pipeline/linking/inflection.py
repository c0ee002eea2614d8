"""Finds the keys that are forms of one name in a language that inflects names, or that spell out its umlauts."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from brain_pipeline.core.names import slug
from brain_pipeline.linking.keys import IS_SUBJECT

_SPELLED = ("key", "full_name")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_GERMAN_ADJECTIVE = re.compile(r"(?<=\w{3}e)[mnrs](?=-)")
_GERMAN_GENITIVE = re.compile(r"(?<=\w{4})e?s$")
_RUSSIAN_ENDING = re.compile(
    r"(?<=[а-яё]{3})(?:[ое]го|[ое]му|[аяыи]ми|и?[ыие][мйхю]|о[мйюе]|[ая]я|ую|[ыи]е|[иь][аяуюеи]|[аяуюеыиьйо])(?=-|$)"
)
# Endings that only a woman's surname takes. "Петрова" is also a case of "Петров".
_RUSSIAN_FEMININE = re.compile(r"(?:[оеё]в|[иы]н)ой$|[сц]к(?:ая|ой|ую)$")
_RUSSIAN_MAY_BE_FEMININE = re.compile(r"(?:[оеё]в|[иы]н)[ау]$")
_RUSSIAN_NOMINATIVES = (r"[^аяуюеыиомйх]|[иыеа]й|[иь]м", r"[ая]", r"[ом]", r".")


def uninflected(names: pl.DataFrame, language: str) -> dict[str, str]:
    """The key that each inflected one is a form of. It is always one that the corpus has."""
    is_foreign = pl.any_horizontal(pl.col(each).str.len_bytes() > pl.col(each).str.len_chars() for each in _SPELLED)
    foreign = names.select(_SPELLED).filter(is_foreign).drop_nulls("key").unique().sort(_SPELLED)
    with_umlaut = foreign.filter(pl.col("full_name").str.contains("[äöüÄÖÜ]"))
    same = {slug(name.lower().translate(_UMLAUTS)): key for key, name in with_umlaut.iter_rows()}
    forms = list(_russian(foreign.filter(pl.col("key").str.contains("[а-я]"))["key"].unique().to_list()))
    forms += _german(set(names["key"].drop_nulls().unique())) if language.partition("-")[0] == "de" else ()
    same |= {key: base for key, base in forms if key != base}
    found = names.select("key", is_titled=IS_SUBJECT).filter(pl.col("key").is_in(list(same)))
    free = set(found["key"].unique()) - set(found.filter("is_titled")["key"])
    same = {key: base for key, base in same.items() if key != base and key in free}
    return {key: same.get(base, base) for key, base in same.items()}


def _german(keys: set[str]) -> Iterator[tuple[str, str]]:
    groups = defaultdict(list)
    stems = {_GERMAN_ADJECTIVE.sub("", key) for key in keys}
    for key in keys:
        stem = _GERMAN_ADJECTIVE.sub("", key)
        bases = (_GERMAN_GENITIVE.sub("", stem), stem.removesuffix("s"))
        groups[next((base for base in bases if base in stems and len(base) > 3), stem)].append(key)
    for stem, group in groups.items():
        base = min(group, key=lambda key: (not key.endswith(stem.rpartition("-")[2]), "en-" in key, len(key), key))
        yield from ((key, base) for key in group)


def _russian(keys: list[str]) -> Iterator[tuple[str, str]]:
    groups = defaultdict(list)
    for key in keys:
        groups[_RUSSIAN_ENDING.sub("", key)].append(key)
    for group in groups.values():
        hers = [key for key in group if _RUSSIAN_FEMININE.search(key)]
        hers += [key for key in group if hers and _RUSSIAN_MAY_BE_FEMININE.search(key)]
        for some in (hers, [key for key in group if key not in hers]):
            yield from ((key, min(some, key=_how_oblique)) for key in some)


def _how_oblique(key: str) -> tuple[int, int, str]:
    ranks = (
        next(rank for rank, ending in enumerate(_RUSSIAN_NOMINATIVES) if re.search(f"(?:{ending})$", word))
        for word in key.split("-")
    )
    return sum(ranks), len(key), key
