"""The sentences of notes, and every run of a few content words in them. Each source is read apart from the others."""

from collections.abc import Collection

import polars as pl

from brain_pipeline.lake.frames import looked_up
from brain_pipeline.linking.context import HAS_AN_ITEM
from brain_pipeline.schema.topic_memo_tables import PHRASE_USES

MAX_WORDS = 4

# With the space before it. Addresses, code and handles are one token each, and no word.
_TOKEN = r"\s*(?:\S*://\S+|www\.\S+|`[^`\n]*`|\S*@\S+|\w+(?:[.'’/&-]\w+)*[+#]{0,2}|\S)"
_WORD = r"^\w*\p{L}[\w.'’/&-]*[+#]{0,2}$"
_JOINERS = ["of"]
_CUES = {
    "after_the": ["the", "our", "their", "its"],
    "after_a": ["a", "an", "this", "that", "some", "any", "each", "another", "my", "your", "more"],
    "after_on": ["on", "about", "for", "of", "in", "with", "from", "regarding", "around"],
    "after_to": ["to", "we", "i", "you", "they", "will", "should", "can", "could", "would", "not", "please"],
    "after_is": ["is", "are", "was", "were", "be", "been", "has", "have"],
}
_CUES_AFTER = {
    "ends": pl.col("lower").str.contains(r"^\W"),
    "before_object": pl.col("lower").is_in(["the", "a", "an", "it", "them", "that", "this", "by"]),
    "before_number": pl.col("lower").str.contains(r"^[#\d]"),
}

OCCASION = pl.struct("source_id", "stated_on").hash().reinterpret(signed=True)
"""A meeting, or a day of a chat: one file may hold many."""
IS_NOTES = pl.col("stated_on").is_not_null() | HAS_AN_ITEM
"""Of a chunk."""


def key_of(words: pl.Expr) -> pl.Expr:
    """Words in lower case and the singular, joined by hyphens."""
    plain = words.str.to_lowercase().str.replace_all(r"['’]s\b", "").str.replace_all(r"[^\w+#./]+", "-")
    singular = plain.str.replace_all(r"(\w{3})ies\b", "${1}y").str.replace_all(r"(\w\w[\w&&[^su]])s\b", "${1}")
    return singular.str.strip_chars("-.").str.strip_prefix("the-")


def note_sentences(chunks: pl.DataFrame, heads: pl.DataFrame) -> pl.DataFrame:
    """Rows of `note_sentences`, in order and with their `quote`. `heads` has the places of agenda items' titles."""
    spans = (
        chunks.sort("source_id", "ordinal")
        .select("source_id", "chunk_id", "stated_on", "text", "sentences", occasion=OCCASION)
        .explode("sentences")
        .unnest("sentences")
        .filter(~pl.col("kind").is_in(["code", "row"]), pl.col("stated_on").is_not_null() | (pl.col("kind") == "item"))
    )
    quote = pl.col("text").str.slice(pl.col("char_start"), pl.col("char_end") - pl.col("char_start"))
    letters = pl.col("quote").str.to_lowercase().str.replace_all(r"\S*://\S+|\P{L}", "")
    titles = heads.select("chunk_id", char_start="name_start").unique().with_columns(in_title=True)
    found = looked_up(spans.with_columns(quote=quote).drop("text", "target"), titles, "chunk_id", "char_start")
    return found.with_columns(
        pl.col("in_title").fill_null(False),
        number=pl.int_range(pl.len()).over("source_id"),
        wording=letters.hash().reinterpret(signed=True),
    )


def phrase_uses(sentences: pl.DataFrame, function_words: Collection[str]) -> pl.DataFrame:
    """Rows of `phrase_uses`. A run may hold "of", but not at its ends."""
    tokens, terms = _tokens(sentences, function_words)

    def at(column: str, places: pl.Series) -> pl.Series:
        return terms[column].gather(tokens["term"].gather(places))

    is_content = terms["content"].gather(tokens["term"]).is_not_null()
    continues = is_content | terms["lower"].is_in(_JOINERS).gather(tokens["term"]).fill_null(False)
    runs, firsts = [], is_content.arg_true()
    for words in range(1, MAX_WORDS + 1):
        whole = firsts.filter(is_content.gather(firsts + (words - 1)))
        key = pl.concat_str((pl.lit(at("word", whole + n)) for n in range(words)), separator="-")
        runs.append(pl.select(first=whole, words=pl.lit(words), key=key))
        firsts = firsts.filter(continues.gather(firsts + (words - 1)))
    found = pl.concat(runs, rechunk=True).sort("first", maintain_order=True)

    first, last = found["first"], found["first"] + found["words"] - 1
    sentence, opens = tokens["sentence"].gather(first), tokens["term"].gather(first - 1).is_null()
    return PHRASE_USES.conform(
        found.with_columns(
            *(sentences[name].gather(sentence) for name in ("source_id", "number")),
            *(at(name, first - 1).fill_null(False) for name in _CUES),
            *(at(name, last + 1).fill_null(name == "ends") for name in _CUES_AFTER),
            name_start=tokens["start"].gather(first),
            name_end=tokens["end"].gather(last),
            first_chars=at("key_chars", first),
            last_chars=at("key_chars", last),
            longer_left=at("content", first - 1),
            longer_right=at("content", last + 1),
            opens=opens,
            # A sentence's first capital says nothing.
            is_capital=pl.when(~opens | (found["words"] > 1)).then(at("is_capital", last)),
        )
    )


def placed(uses: pl.DataFrame, sentences: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """In reading order, with the row of each one's `sentence` among the sorted `sentences`, and those columns of it.

    So of a repeated sentence the first counts, whichever file arrived last.
    """
    firsts = sentences.select("source_id", "number").with_row_index("sentence").filter(number=0).drop("number")
    found = looked_up(uses, firsts, "source_id").with_columns(pl.col("sentence") + pl.col("number"))
    found = found.sort(in_corpus("name_start"))
    return found.with_columns(sentences.select(columns)[found["sentence"]])


def in_corpus(offset: str) -> pl.Expr:
    """A number that orders an offset of a `placed` use among those of all sentences."""
    return pl.col("sentence") * 2**32 + pl.col(offset)


def _tokens(sentences: pl.DataFrame, function_words: Collection[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each token's span and the rows of its `sentence` and its `term`; and the terms, which are the distinct tokens.

    A row of nulls stands before and after each sentence, so that no phrase reaches into the next.
    """
    rows = sentences.select(written=pl.col("quote").str.extract_all(_TOKEN)).with_row_index("sentence")
    rows = rows.explode("written").drop_nulls()
    terms = _terms(rows.select(pl.col("written").unique()), function_words)
    rows = rows.join(terms.select("written").with_row_index("term"), on="written", maintain_order="left")

    # Characters are counted through all sentences, and those of the earlier sentences are then taken off.
    sentence, passed = rows["sentence"], rows["written"].str.len_chars().cast(pl.Int64).cum_sum()
    opens = sentence.ne_missing(sentence.shift())
    in_earlier = pl.select(pl.when(opens).then(passed.shift(fill_value=0)).forward_fill()).to_series()
    end = sentences["char_start"].gather(sentence) + passed - in_earlier
    tokens = rows.select("term", "sentence", start=end - terms["chars"].gather(rows["term"]), end=end)

    # Each token moves down by one row for each sentence that has begun, which leaves the nulls between them.
    numbers = pl.int_range(rows.height, dtype=pl.UInt32, eager=True)
    spaced = numbers.clear(rows.height + int(opens.sum()) + 1).scatter(numbers + opens.cum_sum(), numbers)
    return tokens[spaced], terms


def _terms(written: pl.DataFrame, function_words: Collection[str]) -> pl.DataFrame:
    """`content` is a hash of the `word`, and null for a function word and for what is no word."""
    token, lower, word = pl.col("written").str.replace(r"^\s+", ""), pl.col("lower"), pl.col("word")
    is_content = token.str.contains(_WORD) & (token.str.len_chars() > 1) & ~lower.is_in(list(function_words))
    return (
        written.with_columns(lower=token.str.to_lowercase().str.replace("’", "'"), word=key_of(token))
        .with_columns(
            **{name: lower.is_in(cues) for name, cues in _CUES.items()},
            **_CUES_AFTER,
            content=pl.when(is_content).then(word.hash().reinterpret(signed=True)),
            is_capital=token.str.contains(r"\p{Lu}"),
            chars=token.str.len_chars(),
            key_chars=word.str.len_chars(),
        )
        .rechunk()
    )
