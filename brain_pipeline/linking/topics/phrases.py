"""Every run of a few words that recurs in the notes, and the counts that tell a subject from ordinary talk."""

from collections.abc import Collection

import polars as pl

from brain_pipeline.linking.context import HAS_AN_ITEM

MAX_WORDS = 4
MIN_OCCASIONS = 2

# Addresses, code and handles are one token each, and no word.
_TOKEN = r"\S*://\S+|www\.\S+|`[^`\n]*`|\S*@\S+|\w+(?:[.'’/&-]\w+)*[+#]{0,2}|\s+|."
_WORD = r"^\w*\p{L}[\w.'’/&-]*[+#]{0,2}$"
_JOINERS = ["of"]
_CUES = {
    "after_the": ["the", "our", "their", "its"],
    "after_a": ["a", "an", "this", "that", "some", "any", "each", "another", "my", "your", "more"],
    "after_on": ["on", "about", "for", "of", "in", "with", "from", "regarding", "around"],
    "after_to": ["to", "we", "i", "you", "they", "will", "should", "can", "could", "would", "not", "please"],
    "after_is": ["is", "are", "was", "were", "be", "been", "has", "have"],
}
_OBJECTS = ["the", "a", "an", "it", "them", "that", "this", "by"]

OCCASION = pl.struct("source_id", "stated_on").hash()
"""A meeting, or a day of a chat: one file may hold many."""


def key_of(words: pl.Expr) -> pl.Expr:
    """Words in lower case and the singular, joined by hyphens."""
    plain = words.str.to_lowercase().str.replace_all(r"['’]s\b", "").str.replace_all(r"[^\w+#./]+", "-")
    singular = plain.str.replace_all(r"(\w{3})ies\b", "${1}y").str.replace_all(r"(\w\w[\w&&[^su]])s\b", "${1}")
    return singular.str.strip_chars("-.").str.strip_prefix("the-")


def note_sentences(chunks: pl.DataFrame) -> pl.DataFrame:
    """The sentences of dated text, and of lists. `wording` is alike where only a number or an address differs."""
    spans = (
        chunks.filter(pl.col("stated_on").is_not_null() | HAS_AN_ITEM)
        .sort("source_id", "ordinal")  # Of a repeated sentence the first counts, whichever file arrived last.
        .select("source_id", "chunk_id", "stated_on", "text", "sentences", occasion=OCCASION)
        .explode("sentences")
        .unnest("sentences")
        .filter(~pl.col("kind").is_in(["code", "row"]), pl.col("stated_on").is_not_null() | (pl.col("kind") == "item"))
    )
    quote = pl.col("text").str.slice(pl.col("char_start"), pl.col("char_end") - pl.col("char_start"))
    letters = pl.col("quote").str.to_lowercase().str.replace_all(r"\S*://\S+|\P{L}", "")
    found = spans.with_columns(quote=quote).drop("text", "target").with_columns(wording=letters.hash())
    return found.with_row_index("sentence")


def occurrences(sentences: pl.DataFrame, function_words: Collection[str]) -> pl.DataFrame:
    """One row per place of each recurring phrase, with its `key`, its span and the words on either side."""
    token, lower = pl.col("token"), pl.col("lower")
    tokens = (
        sentences.select("sentence", "occasion", "wording", "char_start", token=pl.col("quote").str.extract_all(_TOKEN))
        .explode("token")
        .with_columns(end=pl.col("char_start") + token.str.len_chars().cum_sum().over("sentence"))
        .filter(~token.str.contains(r"^\s"))
        .with_columns(start=pl.col("end") - token.str.len_chars())
    )
    vocabulary = tokens.select(token.unique()).with_columns(lower=token.str.to_lowercase().str.replace("’", "'"))
    is_content = token.str.contains(_WORD) & (token.str.len_chars() > 1) & ~lower.is_in(list(function_words))
    vocabulary = vocabulary.with_columns(
        word=key_of(token), is_content=is_content, is_capital=token.str.contains(r"\p{Lu}")
    )
    tokens = tokens.join(vocabulary, on="token", maintain_order="left").with_columns(
        recurs=pl.col("is_content") & (pl.len().over("word") >= MIN_OCCASIONS)
    )
    found = pl.concat(_runs(tokens, length) for length in range(1, MAX_WORDS + 1))
    return found.filter(pl.col("occasion").n_unique().over("key") >= MIN_OCCASIONS)


def _runs(tokens: pl.DataFrame, length: int) -> pl.DataFrame:
    def at(column: str, offset: int) -> pl.Expr:
        return pl.when(pl.col("sentence").shift(-offset) == pl.col("sentence")).then(pl.col(column).shift(-offset))

    last = length - 1
    inner = [at("recurs", n) | at("lower", n).is_in(_JOINERS) for n in range(1, last)]
    words = [at("word", n) for n in range(length)]
    return (
        tokens.lazy()
        .select(
            "sentence",
            "occasion",
            "wording",
            name_start="start",
            name_end=at("end", last),
            words=pl.lit(length),
            key=pl.concat_str(words, separator="-"),
            first_word=words[0],
            last_word=words[-1],
            before=at("lower", -1),
            after=at("lower", length),
            longer_left=pl.when(at("is_content", -1)).then(at("word", -1)),
            longer_right=pl.when(at("is_content", length)).then(at("word", length)),
            # A sentence's first capital says nothing.
            is_capital=pl.when(at("lower", -1).is_not_null() | (length > 1)).then(at("is_capital", last)),
            is_run=pl.all_horizontal("recurs", at("recurs", last), *inner),
        )
        .filter("is_run")
        .collect(engine="in-memory")
    )


def phrase_counts(found: pl.DataFrame, sentences: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """One row per `key`. A sentence that is repeated each week counts once, but for `occasions`."""
    heads = items.drop_nulls(["name", "name_start"])
    in_title = sentences.join(heads.select("chunk_id", char_start="name_start"), on=["chunk_id", "char_start"])
    titled = heads.group_by(key=key_of(pl.col("name"))).agg(as_title=pl.len())
    distinct = found.sort("sentence", "name_start").unique(["key", "wording"], keep="first")
    before, after = pl.col("before"), pl.col("after")
    counts = distinct.group_by("key").agg(
        pl.max("words"),
        pl.min("first_word", "last_word"),
        *(before.is_in(cues).sum().alias(name) for name, cues in _CUES.items()),
        lines=pl.len(),
        fresh_occasions=pl.col("occasion").n_unique(),
        in_title=pl.col("sentence").is_in(in_title["sentence"].implode()).sum(),
        capitals=pl.col("is_capital").mean().fill_null(0.5),
        opens=before.is_null().sum(),
        ends=(after.is_null() | after.str.contains(r"^\W")).sum(),
        before_object=after.is_in(_OBJECTS).sum(),
        before_number=after.str.contains(r"^[#\d]").sum(),
        open_left=pl.col("longer_left").count(),
        open_right=pl.col("longer_right").count(),
        same_left=pl.col("longer_left").drop_nulls().unique_counts().max().fill_null(0),
        same_right=pl.col("longer_right").drop_nulls().unique_counts().max().fill_null(0),
    )
    spread = found.group_by("key").agg(occasions=pl.col("occasion").n_unique())
    of_word = counts.select("key", "lines")
    return (
        counts.join(spread, on="key")
        .join(titled, on="key", how="left")
        .join(of_word.rename({"key": "first_word", "lines": "first_lines"}), on="first_word", how="left")
        .join(of_word.rename({"key": "last_word", "lines": "last_lines"}), on="last_word", how="left")
        .with_columns(
            pl.col("as_title").fill_null(0),
            pl.col("first_lines", "last_lines").fill_null(pl.col("lines")),
            all_occasions=sentences["occasion"].n_unique(),
        )
        .sort("key")
    )
