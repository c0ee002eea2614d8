"""Every run of a few words that recurs in the notes, and the counts that tell a subject from ordinary talk."""

from collections.abc import Collection

import polars as pl

from brain_pipeline.linking.context import HAS_AN_ITEM

MAX_WORDS = 4
MIN_OCCASIONS = 2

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
    """One row per place of each recurring phrase, in reading order, with its `key`, span and the words on either side.

    `phrase` is a hash of the key, and `occasions` says how many have it.
    """
    tokens, terms = _tokens(sentences, function_words)
    recurs = terms["recurs"].gather(tokens["term"]).fill_null(False)
    continues = recurs | terms["lower"].is_in(_JOINERS).gather(tokens["term"]).fill_null(False)

    def at(column: str, places: pl.Series) -> pl.Series:
        return terms[column].gather(tokens["term"].gather(places))

    runs, firsts = [], recurs.arg_true()
    for words in range(1, MAX_WORDS + 1):
        whole = firsts.filter(recurs.gather(firsts + (words - 1)))
        key = pl.concat_str((pl.lit(at("word", whole + n)) for n in range(words)), separator="-")
        runs.append(pl.select(first=whole, words=pl.lit(words), key=key))
        firsts = firsts.filter(continues.gather(firsts + (words - 1)))
    found = pl.concat(runs, rechunk=True).with_columns(phrase=pl.col("key").hash())
    uses = found.select("phrase", sentences["occasion"].gather(tokens["sentence"].gather(found["first"])))
    spread = uses.filter(_is_first_use_in("occasion")).group_by("phrase").len("occasions")
    found = found.join(spread.filter(pl.col("occasions") >= MIN_OCCASIONS), on="phrase").sort("first")

    first, last = found["first"], found["first"] + found["words"] - 1
    sentence, before = tokens["sentence"].gather(first), at("lower", first - 1)
    return found.drop("first").with_columns(
        *(sentences[name].gather(sentence) for name in ("sentence", "occasion", "wording")),
        name_start=tokens["start"].gather(first),
        name_end=tokens["end"].gather(last),
        first_word=at("word", first),
        last_word=at("word", last),
        before=before,
        after=at("lower", last + 1),
        longer_left=at("content", first - 1),
        longer_right=at("content", last + 1),
        # A sentence's first capital says nothing.
        is_capital=pl.when(before.is_not_null() | (found["words"] > 1)).then(at("is_capital", last)),
    )


def _tokens(sentences: pl.DataFrame, function_words: Collection[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each token's span and the rows of its `sentence` and its `term`; and the terms, which are the distinct tokens.

    A row of nulls stands before and after each sentence, so that no phrase reaches into the next.
    """
    rows = sentences.select(written=pl.col("quote").str.extract_all(_TOKEN)).with_row_index("sentence")
    rows = rows.explode("written").drop_nulls()
    terms = _terms(rows.group_by("written").len("uses"), function_words)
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


def _terms(counted: pl.DataFrame, function_words: Collection[str]) -> pl.DataFrame:
    """`content` is a hash of the `word`, and null for a function word and for what is no word."""
    token, lower, word = pl.col("written").str.replace(r"^\s+", ""), pl.col("lower"), pl.col("word")
    is_content = token.str.contains(_WORD) & (token.str.len_chars() > 1) & ~lower.is_in(list(function_words))
    return (
        counted.with_columns(lower=token.str.to_lowercase().str.replace("’", "'"), word=key_of(token))
        .with_columns(
            content=pl.when(is_content).then(word.hash()),
            recurs=is_content & (pl.sum("uses").over(word) >= MIN_OCCASIONS),
            is_capital=token.str.contains(r"\p{Lu}"),
            chars=token.str.len_chars(),
        )
        .rechunk()
    )


def _is_first_use_in(column: str) -> pl.Expr:
    return pl.struct("phrase", column).hash().is_first_distinct()


def phrase_counts(found: pl.DataFrame, sentences: pl.DataFrame, items: pl.DataFrame) -> pl.DataFrame:
    """One row per `key` of `occurrences`. A sentence that is repeated each week counts once, but for `occasions`."""
    heads = items.drop_nulls(["name", "name_start"])
    in_title = sentences.join(heads.select("chunk_id", char_start="name_start"), on=["chunk_id", "char_start"])
    titled = heads.group_by(key=key_of(pl.col("name"))).agg(as_title=pl.len())
    phrase, before, after = pl.col("phrase"), pl.col("before"), pl.col("after")
    distinct = found.filter(_is_first_use_in("wording"))
    signs = {name: before.is_in(cues) for name, cues in _CUES.items()} | {
        "fresh_occasions": _is_first_use_in("occasion"),
        "in_title": pl.col("sentence").is_in(in_title["sentence"].implode()),
        "opens": before.is_null(),
        "ends": after.is_null() | after.str.contains(r"^\W"),
        "before_object": after.is_in(_OBJECTS),
        "before_number": after.str.contains(r"^[#\d]"),
        "open_left": pl.col("longer_left").is_not_null(),
        "open_right": pl.col("longer_right").is_not_null(),
    }
    counts = (
        distinct.with_columns(**signs)
        .group_by(phrase)
        .agg(
            pl.first("key", "occasions"),
            pl.max("words"),
            pl.min("first_word", "last_word"),
            pl.sum(*signs),
            lines=pl.len(),
            capitals=pl.col("is_capital").mean().fill_null(0.5),
        )
    )
    for side in ("left", "right"):
        neighbours = distinct.select(phrase, f"longer_{side}").drop_nulls().group_by(pl.all()).len(f"same_{side}")
        counts = counts.join(neighbours.group_by(phrase).agg(pl.max(f"same_{side}")), on="phrase", how="left")
    of_word = counts.select("key", "lines")
    return (
        counts.drop("phrase")
        .join(titled, on="key", how="left")
        .join(of_word.rename({"key": "first_word", "lines": "first_lines"}), on="first_word", how="left")
        .join(of_word.rename({"key": "last_word", "lines": "last_lines"}), on="last_word", how="left")
        .with_columns(
            pl.col("as_title", "same_left", "same_right").fill_null(0),
            pl.col("first_lines", "last_lines").fill_null(pl.col("lines")),
            all_occasions=sentences["occasion"].n_unique(),
        )
        .sort("key")
    )
