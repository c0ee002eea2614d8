"""Reads a node's time from its properties."""

import polars as pl

from brain_pipeline.schema.records import AT

TIME_PROPERTIES = (AT, "date")
"""The first of these that holds a time counts."""


def moment(properties: pl.Expr, names: tuple[str, ...] = TIME_PROPERTIES) -> pl.Expr:
    """A time in UTC from a JSON column, or null. A year, a month or a day stands for its first moment."""
    return pl.coalesce(_parsed(properties.str.json_path_match(f"$.{name}")) for name in names)


def _parsed(text: pl.Expr) -> pl.Expr:
    for pattern, whole in (
        (r"^\d{4}$", "${0}-01"),
        (r"^\d{4}-\d\d$", "${0}-01"),
        (r"^.{10}$", "${0}T00:00"),
        (r"^(.{10})[ T](\d\d:\d\d)([Z+-].*)?$", "${1}T${2}:00${3}"),
        (r"^(.{10})[ T]([\d:.]+)Z?$", "${1}T${2}+00:00"),
        (r"^(.{10}) ", "${1}T"),
    ):
        text = text.str.replace(pattern, whole)
    return text.str.to_datetime("%Y-%m-%dT%H:%M:%S%.f%:z", time_unit="us", time_zone="UTC", strict=False)
