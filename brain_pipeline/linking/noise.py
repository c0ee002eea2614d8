"""Lowers the standing of the phrases in notes whose capitals do not show that they are names.

An item, a heading or a label begins with a capital whatever it says, and often has one on every word. A model that
learned from newspapers takes "Draft Statement" and "Deprecate Yarn" for names.
"""

import re
from enum import StrEnum

import polars as pl

from brain_pipeline.core.names import fold
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.lexicon import is_dictionary_word, lexicon_for
from brain_pipeline.linking.context import AFTER, BEFORE, IS_LISTED, IS_SPEAKER
from brain_pipeline.linking.full_names import is_given_name
from brain_pipeline.linking.keys import IS_SUBJECT, mapped
from brain_pipeline.schema.facts import ASSERTED, Standing

USES_OF_TWO_LETTERS = 5
"""With fewer, they are more likely someone's initials than a name."""


class Shape(StrEnum):
    OWN = "own"
    """It has no everyday word, or begins with a given name, or is a known place."""
    BODY = "body"
    """Its last word says what it is: "Harbour Committee"."""
    WORD = "word"
    """One everyday word."""
    PHRASE = "phrase"
    """Several words, of which some are everyday ones."""
    ACRONYM = "acronym"


# In running text, small words stand on either side of a name.
_IS_IN_RUNNING_TEXT = BEFORE.str.contains(r"""(?:\b\p{Ll}+,? ["“]?|, )$""") & ~(
    AFTER.str.contains(r"^ \p{Lu}")
    | BEFORE.str.contains(r"\p{Lu}\w* of $")
    | BEFORE.str.contains(r"\p{Lu}\w* (?:of|and|for|the|to|on|in) $") & ~BEFORE.str.contains(r"\b\p{Ll}{4}")
)
_IS_A_SUBJECT = AFTER.str.contains(r"^(?:['’]s)? (?:is|was|are|were|has|have|had|will|would|can|\p{Ll}{2,}ed)\b")
_IS_A_LABEL = AFTER.str.contains(r"^:") & (BEFORE == "")


def without_noise(names: pl.DataFrame, domain: Domain) -> pl.DataFrame:
    """The column `in_lower_case` says how often a key that is made of everyday words is written without capitals.

    A key `is_vouched` for by a typed relation, or by a person who corrected its node or wrote on its page.
    """
    is_guess = ~(IS_LISTED | IS_SPEAKER | IS_SUBJECT | pl.col("in_article") | (pl.col("type_confidence") >= ASSERTED))
    is_guess &= pl.col("quote").is_not_null() & (pl.col("standing") != Standing.POSSIBLE) & (pl.col("kind") == "node")
    is_guess &= ~pl.col("is_vouched")
    spellings = names.select("name", is_guess=is_guess).filter("is_guess")["name"].unique()
    shape = mapped("name", {name: shape_of(name).value for name in spellings})

    is_an_aside = BEFORE.str.contains(r"\w \($") & (pl.col("standing") == Standing.NAME) & (shape != Shape.PHRASE)
    is_running = _IS_IN_RUNNING_TEXT | _IS_A_SUBJECT | is_an_aside
    is_mostly_small = pl.col("in_lower_case").fill_null(0) > (is_running.fill_null(False).sum().over("key") * 2)
    is_jotted, is_a_person = pl.col("is_jotted"), pl.col("node_type") == (domain.type_of("person") or "")
    is_vocabulary = shape.is_in([Shape.WORD.value, Shape.PHRASE.value])
    is_rare, is_a_place = pl.len().over("key") < USES_OF_TWO_LETTERS, pl.col("key").is_in(["us", "uk", "eu", "un"])
    standing = (
        pl.when(~is_guess.fill_null(False))
        .then("standing")
        .when(is_vocabulary & is_mostly_small & (is_jotted | (shape == Shape.WORD)))
        .then(pl.lit(Standing.POSSIBLE.value))
        .when((shape == Shape.ACRONYM) & (pl.col("key").str.len_chars() == 2) & is_rare & ~is_a_place)
        .then(pl.lit(Standing.POSSIBLE.value))
        .when(~is_jotted | (is_a_person & (shape == Shape.OWN)))
        .then("standing")
        .when(_IS_A_LABEL & (shape != Shape.BODY) | (is_vocabulary & ~is_running))
        .then(pl.lit(Standing.POSSIBLE.value))
        .when(shape.is_in([Shape.PHRASE.value, Shape.ACRONYM.value]))
        .then(pl.lit(Standing.LIKELY.value))
        .otherwise("standing")
    )
    return names.with_columns(standing=standing)


def shape_of(name: str) -> Shape:
    lexicon, written = lexicon_for("en"), re.findall(r"[^\s/&,]+", name) or [name]
    words = [fold(word) for word in written]
    is_everyday = [
        is_dictionary_word(word) and not (spelled.isupper() and len(word) < 5) and not re.search(r"[a-z][A-Z]", spelled)
        for word, spelled in zip(words, written, strict=True)
    ]
    if " ".join(words) in lexicon.places or (
        is_given_name(words[0]) and (len(words) > 1 or words[0] in lexicon.given_names)
    ):
        return Shape.OWN
    if len(words) == 1:
        return Shape.WORD if is_everyday[0] else Shape.ACRONYM if re.fullmatch(r"[A-Z]{2,3}s?", name) else Shape.OWN
    head = words[words.index("of") - 1] if "of" in words[1:] else words[-1]
    if words[0] in lexicon.verbs and len(words) == 2:
        return Shape.PHRASE  # "Add Foundation" is an instruction.
    if head in lexicon.organization_words or head in lexicon.event_words or words[-1] in lexicon.place_words:
        return Shape.BODY
    is_shorthand = any(re.fullmatch(r"[A-Z]{2,}s?|\d+", word) for word in written)
    return Shape.PHRASE if any(is_everyday) or is_shorthand else Shape.OWN
