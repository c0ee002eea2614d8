"""Gives one key to the ways in which a thing is written: apart or together, in the plural, or as an acronym."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.lexicon import is_dictionary_word, lexicon_for
from brain_pipeline.linking.context import OCCASION
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.linking.keys import IS_SUBJECT, rekeyed
from brain_pipeline.linking.memo import Memo
from brain_pipeline.schema.facts import Standing
from brain_pipeline.schema.memo_tables import THING_KEYS

_ACRONYM = r"^(?:\p{Lu}\.?\p{Ll}?){1,5}\p{Lu}\.?s?$"
_SMALL_WORDS = frozenset({"of", "the", "and", "for", "on", "in", "de"})
_SAME_PLACES = {
    "usa": "united-states",
    "united-states-of-america": "united-states",
    "us": "united-states",
    "uk": "united-kingdom",
}
_IS_SURE = pl.col("standing").is_in([Standing.NAME.value, Standing.LIKELY.value])
_JUDGED_BY = (
    *("key", "kind", "name", "full_name", "is_alias", "node_type", "type_confidence", "standing"),
    *("source_id", "day", "in_article"),
)
RARE = 20
"""A long form that stands this many times less often than an acronym fits it by chance."""
CLEAR_LEAD = 3
"""How many times as often one long form must stand with an acronym as the next does."""


class Thing(NamedTuple):
    key: str
    occasions: list[int]
    sources: list[int]
    is_titled: bool
    in_notes: bool
    is_sure: bool
    is_acronym: bool
    is_place: bool
    is_js: bool
    ends_in_small_s: bool


def with_one_key_a_thing(names: pl.DataFrame, domain: Domain, decisions: Decisions, memo: Memo) -> pl.DataFrame:
    """Each rule keeps a key's first letter, so the keys of one letter are judged apart from the others."""
    letter, alike = pl.col("key").str.head(1), _with_a_likeness(names, domain)
    rows = names.select(*_JUDGED_BY, is_titled=IS_SUBJECT).filter(pl.col("key").is_in(alike.implode()))
    setting = sorted(decisions.settled_keys), sorted(decisions.dismissed)
    due = memo.derived.due("things", "letter", rows.with_columns(letter=letter), setting=setting)
    same = _same_things(rows.filter(due.has(letter)), domain, decisions)
    redone = THING_KEYS.frame({"key": key, "meant": meant} for key, meant in same.items())
    return rekeyed(names, dict(memo.patch_and_store(THING_KEYS, due.has(letter), redone).iter_rows()))


def _same_things(rows: pl.DataFrame, domain: Domain, decisions: Decisions) -> dict[str, str]:
    things, became = _things(rows, domain), dict[str, str]()
    for rule in (_spellings, _plurals, _acronyms):
        same = {
            key: meant
            for key, meant in rule(things)
            if key != meant
            and not things[key].is_titled
            and key not in decisions.settled_keys
            and not decisions.keeps_apart(key, meant, domain)
        }
        same = {key: same.get(meant, meant) for key, meant in same.items()}
        became = same | {key: same.get(meant, meant) for key, meant in became.items()}
        touched = {*same, *same.values()}
        facts = rows.filter(pl.col("key").is_in([*became, *touched]))
        joined = rekeyed(facts, became).filter(pl.col("key").is_in(list(touched)))
        things = {key: thing for key, thing in things.items() if key not in touched} | _things(joined, domain)
    return became


def _with_a_likeness(names: pl.DataFrame, domain: Domain) -> pl.Series:
    """The keys that a rule might join to another. Most have nothing like them, and need not be looked at."""
    key, words = pl.col("key"), pl.col("key").str.split("-")
    keys = names.select(
        key,
        in_notes=~pl.col("in_article"),
        is_sure=_IS_SURE,
        is_place=pl.col("node_type") == (domain.type_of("place") or ""),
        is_acronym=pl.col("full_name").str.contains(_ACRONYM),
    )
    keys = keys.rechunk().group_by(key).agg(pl.all().any()).drop_nulls("key")
    stem = key.str.replace_all("-", "", literal=True).str.strip_chars_end("eijsy")
    keys = keys.with_columns(stem=stem).with_columns(
        is_alike=pl.col("stem").is_duplicated() & pl.col("stem").is_in(pl.col("stem").filter("in_notes").implode())
    )
    may_be_long = pl.col("is_alike") | (pl.col("is_sure") & (pl.col("in_notes") | pl.col("is_place")))
    long = keys.filter(may_be_long, key.str.contains("-", literal=True)).select(key)
    without_small = key.str.replace_all("-", "--").str.replace_all(rf"-(?:{'|'.join(_SMALL_WORDS)})(?:-|$)", "")
    shortened = key.str.replace(r"-([^-])[^-]*-([^-])[^-]*$", "-$1$2")
    pairs = [
        *(
            long.with_columns(short=each.str.split("-").list.eval(pl.element().str.head(1)).list.join("")).filter(
                pl.col("short").is_in(keys.filter("is_acronym")["key"].implode())
            )
            for each in (key, without_small)
        ),
        long.filter(words.list.len() > 2)
        .with_columns(short=shortened)
        .filter(pl.col("short").is_in(keys["key"].implode())),
        pl.DataFrame({"key": list(_SAME_PLACES), "short": list(_SAME_PLACES.values())}),
    ]
    return pl.concat([keys.filter("is_alike")["key"], *(end for some in pairs for end in some)])


def _things(names: pl.DataFrame, domain: Domain) -> dict[str, Thing]:
    def is_mostly(node_type: str | None) -> pl.Expr:
        weight = pl.col("type_confidence").mul(1000).cast(pl.Int64)
        return 2 * (weight * (pl.col("node_type") == (node_type or ""))).sum() > weight.sum()

    rows = names.select(
        *("key", "kind", "node_type", "type_confidence", "in_article", "is_titled"),
        occasions=OCCASION.hash(),
        sources=pl.col("source_id").hash(),
        is_sure=_IS_SURE,
        is_acronym=pl.col("full_name").str.contains(_ACRONYM) & ~pl.col("is_alias"),
        ends_in_small_s=pl.col("full_name").str.ends_with("s") & pl.col("key").str.ends_with("s"),
        is_js=pl.col("name").str.ends_with(".js"),
    )
    things = (
        rows.filter(kind="node")
        .group_by("key")
        .agg(
            pl.col("occasions", "sources").unique(),
            pl.any("is_titled", "is_sure", "is_acronym", "is_js", "ends_in_small_s"),
            in_notes=~pl.all("in_article"),
            is_place=is_mostly(domain.type_of("place")),
            is_person=is_mostly(domain.type_of("person")),
        )
    )
    # What only articles name matters here if notes may mean it too.
    stem = pl.col("key").str.replace_all("-|(?:-js|e?s|y|ies|e)$", "")
    is_known_place = pl.col("key").str.replace_all("-", " ").is_in(lexicon_for("en").places)
    matters = stem.is_in(stem.filter("in_notes").implode()) | is_known_place | pl.col("key").is_in(list(_SAME_PLACES))
    things = things.filter(matters).filter(~pl.col("is_person")).select(Thing._fields).sort("key")
    return {row[0]: Thing(*row) for row in things.iter_rows()}


def _merit(thing: Thing) -> tuple[object, ...]:
    return not thing.is_titled, not thing.is_sure, -len(thing.occasions), thing.key


def _spellings(things: Mapping[str, Thing]) -> Iterator[tuple[str, str]]:
    """ "Hero Devs" is "HeroDevs", and "Node" and "NodeJS" are "Node.js"."""
    groups = defaultdict(list)
    for key, thing in things.items():
        whole = f"{key}-js" if (js := things.get(f"{key}-js")) and js.is_js and thing.in_notes else key
        groups[re.sub(r"(?<!\d)-|-(?!\d)", "", whole)].append(thing)
    for group in (group for group in groups.values() if len(group) > 1):
        best = min(group, key=lambda thing: (not thing.is_titled, not thing.is_js, *_merit(thing)))
        yield from ((thing.key, best.key) for thing in group if thing.in_notes or best.in_notes)
    for key, meant in _SAME_PLACES.items():
        if key in things and meant in things and (things[key].is_acronym or "-" in key):
            yield key, meant


def _plurals(things: Mapping[str, Thing]) -> Iterator[tuple[str, str]]:
    for key, plural in things.items():
        if plural.ends_in_small_s and plural.in_notes and not plural.is_place:
            singulars = (key[:-1], re.sub("ies$", "y", key), re.sub("(?<=[hsx])es$", "", key))
            one = next((things[each] for each in singulars if each != key and each in things), None)
            # One everyday word in the plural is often another thing, as "Windows" and "Teams" are.
            if one and not one.is_place and len(one.key) > 1 and (one.is_sure or not is_dictionary_word(key)):
                best, other = sorted((one, plural), key=_merit)
                yield other.key, best.key


def _acronyms(things: Mapping[str, Thing]) -> Iterator[tuple[str, str]]:
    """An acronym that no source defines is the one name with those initials that stands in the same sources."""
    long_forms = defaultdict(list)
    for key, thing in things.items():
        words = key.split("-")
        if len(words) > 1 and thing.is_sure and (thing.in_notes or thing.is_place):
            for some in {tuple(words), (words[0], *(word for word in words[1:] if word not in _SMALL_WORDS))}:
                long_forms["".join(word[0] for word in some)].append(thing)
            # "Tooling WG" is "Tooling Working Group".
            shortened = "-".join([*words[:-2], words[-2][0] + words[-1][0]])
            if len(words) > 2 and shortened in things and words[-1] in lexicon_for("en").organization_words:
                best, other = sorted((thing, things[shortened]), key=_merit)
                yield other.key, best.key
    for key, short in things.items():
        if short.is_acronym and short.in_notes and (meant := _long_form(short, long_forms.get(key, []))):
            yield key, meant.key


def _long_form(short: Thing, candidates: list[Thing]) -> Thing | None:
    """Two letters fit many names by chance, so these need more evidence."""
    sources, places = set(short.sources), lexicon_for("en").places
    candidates = [
        each for each in candidates if each.is_place == short.is_place and not each.key.startswith(f"{short.key}-")
    ]
    shared = {each.key: len(sources.intersection(each.sources)) for each in candidates}
    ranked = sorted(candidates, key=lambda each: (-shared[each.key], each.key))
    if not ranked or (len(ranked) > 1 and shared[ranked[0].key] < max(1, CLEAR_LEAD * shared[ranked[1].key])):
        return None
    best = ranked[0]
    if best.key.replace("-", " ") in places:
        return best
    is_established = len(best.occasions) > 1 and RARE * len(best.occasions) >= len(short.occasions)
    is_a_body = best.key.rpartition("-")[2] in lexicon_for("en").organization_words
    signs = (shared[best.key] > 0) + is_established + is_a_body
    if len(short.key) == 2:
        return best if signs == 3 else None
    return best if signs or len(short.key) > 3 else None
