"""How likely a phrase is to be a subject that the notes' writers would look up: a logistic head over its counts."""

from collections.abc import Mapping

import polars as pl

HEAD = "salience"
KEY_PHRASE = 0.45
"""The salience from which a phrase in lower case is a topic."""
WORTH_A_PAGE = 0.33
"""The salience that a much-used phrase needs, and a name that other teams use too, and a nested item's title."""
MIN_LINES = 3
"""A key phrase stands in this many different sentences."""
MAX_CAPITALS = 0.8
"""A phrase that is capitalised more often is a name, and the extractors judge those."""
_SHARES = """after_the after_a after_on after_to after_is in_title opens ends before_object before_number open_left
    open_right same_left same_right""".split()


def salience(counts: pl.DataFrame) -> pl.DataFrame:
    """Add `salience` to `phrase_counts`, and `is_widespread` for a phrase that other teams use too."""
    from brain_pipeline.models.heads import load_head

    head = load_head(HEAD)
    rows = features(counts, head.settings["spread"], head.settings["rarity"])
    weights = zip(head.settings["features"], head.weights["weights"].tolist(), strict=True)
    score = sum((pl.col(name) * weight for name, weight in weights), pl.lit(float(head.weights["bias"][0])))
    probability = (1 / (1 + (-score).exp())).round(3)
    return counts.hstack(rows.select(salience=probability, is_widespread=pl.col("spread") > 0))


def features(counts: pl.DataFrame, spread: Mapping[str, float], rarity: Mapping[str, float]) -> pl.DataFrame:
    """`spread` is the share of other teams that use a phrase. `rarity` runs from 0 for the commonest English words."""
    lines, key, first, last = map(pl.col, ("lines", "key", "first_word", "last_word"))
    is_single = (pl.col("words") == 1).cast(pl.Float64)

    def known(column: str, values: Mapping[str, float], default: float) -> pl.Expr:
        return pl.lit(pl.Series([values.get(each, default) for each in counts[column]], dtype=pl.Float64))

    rare = [known(word, rarity, 1.0) for word in ("first_word", "last_word")]
    shared = [known(word, spread, 0.0) for word in ("first_word", "last_word")]
    own = known("key", spread, 0.0)
    return counts.select(
        *((pl.col(name) / (lines + 1)).alias(name) for name in _SHARES),
        "capitals",
        is_single=is_single,
        lines=lines.clip(upper_bound=30).log(),
        is_title=pl.col("as_title").clip(upper_bound=3) / 3,
        burst=(lines / pl.col("fresh_occasions")).log(),
        repeated=(pl.col("occasions") / pl.col("fresh_occasions")).log(),
        everywhere=pl.col("occasions") / (pl.col("all_occasions") + 5),
        cohesion=(1 - is_single) * lines / pl.min_horizontal("first_lines", "last_lines").clip(lines),
        spread=own,
        spread_of_single=own * is_single,
        least_spread=pl.min_horizontal(shared),
        last_spread=shared[1],
        first_rarity=rare[0],
        last_rarity=rare[1],
        rarity_of_single=rare[0] * is_single,
        is_participle=pl.any_horizontal(word.str.contains(r"\w\w[^e](?:ed|ly)$") for word in (first, last)),
        is_gerund=last.str.ends_with("ing"),
        begins_as_a_verb=first.str.contains(r"^be$|ing$") & (pl.col("words") > 1),
        has_a_digit=key.str.contains(r"(?:^|-)v?\d"),
    ).cast(pl.Float64)
