"""The counts that tell a subject from ordinary talk, for each phrase that recurs in the notes."""

import polars as pl

from brain_pipeline.linking.topics.phrases import placed
from brain_pipeline.schema.topic_memo_tables import PHRASE_COUNTS, SIGNS

MIN_OCCASIONS = 2


def phrase_counts(uses: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """Rows of `phrase_counts`, from all the `uses` of some phrases. Each phrase is counted apart from the others."""
    found, is_one_word = uses.with_columns(phrase=pl.col("key").hash()), pl.col("words") == 1
    # A hyphen raises a phrase's salience, so "blog post" is not judged by a lone "blog-post".
    is_lone = is_one_word & pl.when(is_one_word).then("phrase").is_unique()
    found = placed(found.filter(~is_lone), sentences, "occasion", "wording", "in_title")
    spread = found.select("phrase").filter(found.select(_is_first_use_in("occasion")).to_series())
    spread = spread.group_by("phrase").len("occasions").filter(pl.col("occasions") >= MIN_OCCASIONS)
    # A sentence that is repeated each week counts once.
    distinct = found.filter(_is_first_use_in("wording"), pl.col("phrase").is_in(spread["phrase"].implode()))
    phrase, key = pl.col("phrase"), pl.col("key")
    signs = {
        "fresh_occasions": _is_first_use_in("occasion"),
        "open_left": pl.col("longer_left").is_not_null(),
        "open_right": pl.col("longer_right").is_not_null(),
    }
    counts = (
        distinct.with_columns(
            **signs, first_word=key.str.head(pl.col("first_chars")), last_word=key.str.tail(pl.col("last_chars"))
        )
        .group_by(phrase)
        .agg(
            pl.first("key"),
            pl.max("words"),
            pl.min("first_word", "last_word"),
            pl.sum("in_title", *SIGNS, *signs),
            lines=pl.len(),
            capitals=pl.col("is_capital").mean().fill_null(0.5),
        )
        .join(spread, on="phrase")
    )
    for side in ("left", "right"):
        neighbours = distinct.select(phrase, f"longer_{side}").drop_nulls().group_by(pl.all()).len(f"same_{side}")
        counts = counts.join(neighbours.group_by(phrase).agg(pl.max(f"same_{side}")), on="phrase", how="left")
    return PHRASE_COUNTS.conform(counts.with_columns(pl.col("same_left", "same_right").fill_null(0)))


def with_totals(counts: pl.DataFrame, titles: pl.Series, sentences: pl.DataFrame) -> pl.DataFrame:
    """Add what a phrase is measured against. `titles` has the key of each agenda item's title."""
    of_word = counts.select("key", "lines")
    return (
        counts.join(titles.rename("key").value_counts(name="as_title"), on="key", how="left")
        .join(of_word.rename({"key": "first_word", "lines": "first_lines"}), on="first_word", how="left")
        .join(of_word.rename({"key": "last_word", "lines": "last_lines"}), on="last_word", how="left")
        .with_columns(
            pl.col("as_title").fill_null(0),
            pl.col("first_lines", "last_lines").fill_null(pl.col("lines")),
            all_occasions=sentences["occasion"].n_unique(),
        )
        .sort("key")
    )


def _is_first_use_in(column: str) -> pl.Expr:
    return pl.struct("phrase", column).hash().is_first_distinct()
