"""Gives all the ways in which a person is written one key, by the evidence of the whole corpus."""

from collections.abc import Mapping, Sequence

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.kinds import MAN, TITLES
from brain_pipeline.extraction.lexicon import is_dictionary_word, lexicon_for
from brain_pipeline.lake.frames import SPAN, beside, looked_up
from brain_pipeline.linking.context import BEFORE, IS_LISTED, OCCASION, with_quotes
from brain_pipeline.linking.decisions import Decisions
from brain_pipeline.linking.full_names import Name, is_given_name, same_people
from brain_pipeline.linking.inflection import uninflected
from brain_pipeline.linking.keys import HAS_KEY, IS_SUBJECT, mapped, rekeyed, with_keys
from brain_pipeline.linking.meanings import IN_NOTES, IS_MEMBER, IS_TITLED, USE, meanings
from brain_pipeline.linking.memo import Memo
from brain_pipeline.linking.short_names import SEVERAL
from brain_pipeline.schema.facts import ASSERTED, Standing

_HAS_WORDS = pl.col("key").str.contains("-", literal=True)
_IS_A_HANDLE = pl.col("name").str.contains("@", literal=True)


def with_one_key_a_person(
    names: pl.DataFrame, chunks: pl.DataFrame, domain: Domain, decisions: Decisions, language: str, memo: Memo
) -> pl.DataFrame:
    """A short name that two people fit is dropped, as its node would be both."""
    if not (person := domain.type_of("person")):
        return names

    def may_join(one: str, other: str) -> bool:
        return decisions.settled_keys.isdisjoint((one, other)) and not decisions.keeps_apart(one, other, domain)

    inflected = {key: base for key, base in uninflected(names, language).items() if may_join(key, base)}
    names = rekeyed(names, inflected)
    keys = _keys(names, person)
    titled = keys.filter(IS_TITLED)["key"]
    people = same_people(_full_names(keys, titled, names), may_join)
    names = rekeyed(names, {name.key: key for key, some in people.items() for name in some[1:]})

    names = rekeyed(names, _sole_owners(names, people), where=_IS_A_HANDLE)
    meant = meanings(names, keys, people, _sexes(names, chunks, titled, people), decisions, domain, memo)
    names = _with_meanings(names, meant, person)
    return rekeyed(names, _needless_titles(names["key"].filter(names["key"].is_in(titled.implode())).unique(), people))


def _with_meanings(names: pl.DataFrame, meant: pl.DataFrame, person: str) -> pl.DataFrame:
    """What was asserted stays as it is, unless it is a person and means one."""
    is_asserted, is_person = pl.col("type_confidence") >= ASSERTED, pl.col("node_type") == person
    is_unclear = pl.col("meant").eq_missing(SEVERAL)
    members = names.select("key", is_member=IS_MEMBER).filter("is_member")["key"]
    rows = names["key"].is_in(pl.concat([meant["key"], members]).implode()).arg_true()
    short = looked_up(names.select(*USE, "role", "node_type", "type_confidence")[rows], meant, *USE)
    short = short.with_columns(
        key=pl.when(~is_unclear | is_asserted).then("key"),
        meant=pl.when(~is_unclear & (is_person | ~is_asserted)).then("meant"),
    )
    # What is known of a person is not outvoted by guesses about a short name.
    members = short.filter(IS_MEMBER, ~pl.col("key").is_in(lexicon_for("en").places))["key"]
    is_overruled = (pl.col("meant").is_not_null() | pl.col("key").is_in(members.implode())) & ~is_asserted & ~is_person
    overruled = rows.filter(short.select(is_overruled).to_series())
    names = beside(names, names["type_confidence"].scatter(overruled, 0.0))
    return with_keys(names, rows, short.select(pl.coalesce("meant", "key")).to_series())


def _keys(names: pl.DataFrame, person: str) -> pl.DataFrame:
    """One row for each key, with what its mentions say."""
    weight, is_person = pl.col("type_confidence").pow(3).mul(1000).cast(pl.Int64), pl.col("node_type") == person
    nodes = names.select(
        "key",
        is_node=(pl.col("kind") == "node") & HAS_KEY,
        in_notes=IN_NOTES,
        is_member=IS_MEMBER,
        is_titled=IS_SUBJECT,
        is_sure=pl.col("standing").is_in([Standing.NAME.value, Standing.LIKELY.value]),
        support=weight * is_person,
        against=weight * ~is_person,
    )
    flags = pl.any("is_member", "is_titled", "is_sure", "in_notes")
    return nodes.filter("is_node").rechunk().group_by("key").agg(flags, pl.sum("support", "against"))


def _full_names(keys: pl.DataFrame, titled: pl.Series, names: pl.DataFrame) -> list[Name]:
    """Someone whom only articles name matters if notes have their first or full name, or a `titled` key may fit."""
    is_person = pl.col("is_member") | (pl.col("is_sure") & (pl.col("support") > pl.col("against")))
    key, in_notes, first, last = map(pl.col, ("key", "in_notes", "first", "last"))
    alone, ends = keys.filter(in_notes, ~_HAS_WORDS)["key"], pl.struct(first, last).hash()
    is_asked = first.is_in(alone.implode()) | last.is_in(titled.str.split("-").list.last().implode())
    people = keys.filter(is_person, _HAS_WORDS).with_columns(words=key.str.split("-"))
    people = people.with_columns(first=pl.col("words").list.first(), last=pl.col("words").list.last()).drop("words")
    people = people.filter(is_asked | ends.is_in(ends.filter(in_notes).implode()))
    own = names.filter(key.is_in(people["key"].implode()))
    seen = (
        own.select("key", "kind", in_notes=IN_NOTES, occasion=OCCASION.hash(), is_listed=IS_LISTED)
        .filter(kind="node")
        .group_by("key")
        .agg(
            occasions=pl.col("occasion").filter("in_notes").n_unique(),
            lists=pl.col("occasion").filter("is_listed"),
        )
    )
    spelled = own.filter(kind="node").group_by("key", "full_name").agg(pl.all("is_alias"), pl.len())
    ranked = spelled.sort("is_alias", pl.col("full_name").str.contains("@"), -pl.col("len").cast(pl.Int64), "full_name")
    aliases = own.filter(kind="alias").group_by("key").agg(aliases=pl.col("name").unique().sort())
    rows = (
        people.join(seen, on="key")
        .join(ranked.unique("key", keep="first"), on="key")
        .join(aliases, on="key", how="left")
        .sort("key")
    )
    columns = ("key", "full_name", "occasions", "lists", "is_member", "is_titled", "in_notes", "aliases")
    found = [
        Name(key, written, occasions, frozenset(lists), is_member, is_titled, in_notes, aliases or [])
        for key, written, occasions, lists, is_member, is_titled, in_notes, aliases in rows.select(columns).iter_rows()
    ]
    return [name for name in found if name.is_full and (name.is_member or name.is_titled or _looks_personal(name))]


def _looks_personal(name: Name) -> bool:
    """A model takes "Jupyter Notebook" and "Richard LTS" for people."""
    last = name.written.split()[-1]
    is_vocabulary = is_dictionary_word(name.core[-1]) and not is_given_name(name.core[0])
    return not is_vocabulary and not (last.isupper() and not name.written.isupper()) and "of" not in name.words


def _sole_owners(names: pl.DataFrame, people: Mapping[str, Sequence[Name]]) -> dict[str, str]:
    """The handles and addresses of those who have no full name, as in "Naomi (@nwash)"."""
    declared = names.filter(kind="alias").filter(_IS_A_HANDLE).select("to_key", "key").unique()
    return dict(declared.filter(pl.col("to_key").is_unique(), ~pl.col("key").is_in(list(people))).iter_rows())


def _sexes(
    names: pl.DataFrame, chunks: pl.DataFrame, titled: pl.Series, people: Mapping[str, Sequence[Name]]
) -> dict[str, str]:
    """What the title before a full name shows, where all agree. It matters for those whom "Mr. Quill" may mean."""
    surnames = {key.rpartition("-")[2] for key in titled}
    asked = [key for key in people if key.rpartition("-")[2] in surnames]
    own = with_quotes(names.select("key", "name_start", *SPAN).filter(pl.col("key").is_in(asked)), chunks)
    title = BEFORE.str.tail(12).str.extract(r"\b(\p{Lu}\p{Ll}+)\.? $").str.to_lowercase()
    shown = own.with_columns(title=title).select("key", sex=mapped("title", TITLES)).drop_nulls().unique()
    return dict(shown.filter(pl.col("key").is_unique()).iter_rows())


def _needless_titles(keys: pl.Series, people: Mapping[str, Sequence[Name]]) -> dict[str, str]:
    """ "Mr. Darcy" is "Darcy" as long as nobody else has that surname."""
    titled = [key.split("-", 1) for key in keys]
    surnames = {some[0].core[-1] for some in people.values()}
    women = {surname for title, surname in titled if TITLES[title] != MAN}
    men = {surname for title, surname in titled if TITLES[title] == MAN}
    alone = (men ^ women) - surnames
    return {f"{title}-{surname}": surname for title, surname in titled if surname in alone and "-" not in surname}
