"""Lets every mention in notes vote on a type by how it is used: people say and ask, and software is run and updated.

A model that learned from newspapers knows only people, organisations and places, and takes software for one of them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import polars as pl

from brain_pipeline.domains.spec import Domain, NameKind
from brain_pipeline.extraction.kinds import DEFINED
from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.linking.context import AFTER, BEFORE, IS_LISTED, IS_SPEAKER
from brain_pipeline.linking.full_names import is_given_name
from brain_pipeline.linking.noise import Shape, shape_of

_USING = r"us(?:e[sd]?|ing)|via|into|run(?:s|ning)?|(?:install|updat|upgrad|deploy|deprecat|enabl)\w*|an?|on"
_ACTING = (
    r"sa(?:id|ys)|th(?:inks|ought)|wrote|replied|(?:ask|want|agre|offer|suggest|approv|propos|announc|report|sign"
    r"|hir|fund|donat|request|not|shar|volunteer|mention|rais|join|confirm)(?:e?s|ed)"
)
_ADDRESSING = r"ask\w*|thanks?(?: to)?|(?:talk|speak|spoke|mee?t|reach)\w* (?:out )?(?:to|with)|\w+ed by"
# In brackets after a full name, or in a column for it.
_AFFILIATION = r"^(?:\p{Lu}[\w.’'-]* ){2,}\((?:[^()]*[,/] ?)?$|(?i:company|affiliation|employer): $"
_EMPLOYING = (
    r"(?:\p{Lu}\w+|folks|people|someone|team) (?:at|from|of)|works? (?:at|for)|\w+[eo]r at|joined|left"
    r"|(?:call|meeting|contract|talks?) with"
)
_CUES = {
    "used": BEFORE.str.contains(rf"(?i)\b(?:{_USING}) $")
    | AFTER.str.contains(r"^ (?:v?\d+(?:\.\w+)*(?: |$|[,.)])|support|version|API)"),
    "inside": BEFORE.str.contains(r"\b[Ii]n $"),
    "articled": BEFORE.str.contains(r"\b[Tt]he $"),
    "acts": AFTER.str.contains(rf"^(?: \w+ly)? (?:{_ACTING})\b") | BEFORE.str.contains(rf"(?i)\b(?:{_ADDRESSING}) $"),
    "speaks": IS_SPEAKER & (pl.col("type_confidence") > 0),
    "employs": BEFORE.str.contains(rf"\b(?:{_EMPLOYING}) (?:the )?$"),
    "affiliated": BEFORE.str.contains(_AFFILIATION) | pl.col("is_on_a_list"),
    "placed": BEFORE.str.contains(r"\b(?:[Ii]n|at|to|from|near|of|visit\w*) (?:the )?(?:\p{Lu}\w+, )?$")
    | AFTER.str.extract(r"^, (\p{Lu}\w+)").str.to_lowercase().is_in(lexicon_for("en").places).fill_null(False)
    | AFTER.str.contains(r"^, [A-Z]{2}\b"),
}
_TWO_NAMES = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+")
_CONFERENCE = re.compile(r"^\w+[a-zA-Z](?:Con|Conf)(?: [A-Z]\w+){0,2}$")


class Usage(NamedTuple):
    """How many of a key's mentions have each cue."""

    key: str
    name: str
    is_jotted: bool
    """Whether most of them are."""
    used: int
    inside: int
    articled: int
    acts: int
    speaks: int
    employs: int
    affiliated: int
    placed: int


def types_by_usage(names: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    """Each `key` with a `guessed` type that its usage speaks against, and the type that it has `instead`.

    A name `is_agent` if an edge relies on its type. One that `is_on_a_list` of those present says where someone works.
    """
    is_stated = pl.col("in_article") | IS_LISTED | (pl.col("type_confidence") >= DEFINED) | pl.col("is_agent")
    guesses = names.filter(~is_stated.any().over("key"), kind="node")
    usages = (
        guesses.select("key", "full_name", "is_alias", "is_jotted", **_CUES)
        .group_by("key")
        .agg(pl.col("full_name").sort_by("is_alias", "full_name").first(), pl.mean("is_jotted") > 0.5, pl.sum(*_CUES))
    )
    rows = [
        (row[0], domain.type_of(guessed), domain.type_of(instead))
        for row in usages.iter_rows()
        for guessed, instead in _corrections(Usage(*row))
    ]
    schema = dict.fromkeys(("key", "guessed", "instead"), pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row").drop_nulls().unique(["key", "guessed"], keep="first")


def _corrections(usage: Usage) -> Iterator[tuple[NameKind, NameKind]]:
    """Each kind that the key may have been guessed to be and is not, with what it is."""
    lexicon, shape, words = lexicon_for("en"), shape_of(usage.name), usage.key.split("-")
    is_named = is_given_name(words[0]) or "@" in usage.name
    is_known_place = " ".join(words) in lexicon.places or usage.name in ("US", "U.S.")
    is_an_employer = usage.affiliated > usage.used + usage.speaks and not (is_named or is_known_place)
    guesses: tuple[NameKind, ...] = ("organization", "place", "event", "thing", "person")
    if " ".join(words) in lexicon.organizations or is_an_employer:
        # A full name beside another may be a second person's.
        yield from ((each, "organization") for each in guesses if each != "person" or len(words) == 1)
    elif (shape == Shape.BODY and words[-1] in lexicon.event_words) or _CONFERENCE.search(usage.name):
        yield from ((each, "event") for each in guesses)
    elif usage.name.endswith(".js"):
        yield from ((each, "thing") for each in guesses)
    else:
        yield from _refuted(usage, shape, is_named=is_named, is_known_place=is_known_place)


def _refuted(
    usage: Usage, shape: Shape, *, is_named: bool, is_known_place: bool
) -> Iterator[tuple[NameKind, NameKind]]:
    words = usage.key.split("-")
    is_unlike_a_person = shape != Shape.OWN and (usage.is_jotted or len(words) > 1) and not is_named
    against_a_person = usage.used + usage.inside + usage.articled + is_unlike_a_person
    is_no_person = against_a_person > usage.acts + usage.speaks + 2 * is_named
    looks_personal = shape == Shape.OWN and (is_named or bool(_TWO_NAMES.fullmatch(usage.name)))
    otherwise: NameKind = "person" if looks_personal and not against_a_person else "thing"
    if is_no_person:
        yield "person", "thing"
    agency = usage.acts + usage.employs + usage.affiliated
    # "The TSC" may be a body, but no firm is "the Quillon".
    against = 2 * usage.used + usage.inside + (usage.articled if len(words) == 1 and not usage.name.isupper() else 0)
    if shape != Shape.BODY and (against > 2 * agency or (usage.is_jotted and not agency)):
        yield "organization", otherwise
    if (
        shape != Shape.BODY
        and not is_known_place
        and (
            usage.used > usage.placed
            or (usage.is_jotted and shape == Shape.WORD)
            or (usage.is_jotted and not usage.placed)
        )
    ):
        yield "place", otherwise
