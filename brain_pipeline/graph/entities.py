"""Finds the node that a person means."""

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.linking.ids import once_called
from brain_pipeline.schema.traversal import Entity, UnknownEntity

MAX_CANDIDATES = 10


class NodeDirectory:
    def __init__(self, nodes: pl.DataFrame) -> None:
        self._as_stored = nodes
        self._nodes = nodes.select(
            "name",
            "source_count",
            id="canonical_id",
            type="node_type",
            lower=_caseless(pl.col("name")),
            aliases=pl.col("aliases").list.eval(_caseless(pl.element())),
        )

    def find(self, entity: str, domain: Domain) -> list[Entity]:
        """The nodes with this id, else this exact name, else this name or alias in any case; the likeliest first.

        An id that a node had before it was retyped, renamed or merged finds it too.
        """
        text = pl.lit(_encodable(entity))
        for matches in (
            pl.col("id") == text,
            pl.col("name") == text,
            pl.col("lower") == _caseless(text),
            pl.col("aliases").list.contains(_caseless(text)),
        ):
            if not (found := self._nodes.filter(matches)).is_empty():
                return _ranked(found, domain, MAX_CANDIDATES)
        if heirs := once_called(self._as_stored, _encodable(entity), domain):
            return _ranked(self._nodes.filter(pl.col("id").is_in(heirs)), domain, MAX_CANDIDATES)
        raise UnknownEntity(entity, self.containing(entity, domain, MAX_CANDIDATES))

    def containing(self, part: str, domain: Domain, limit: int) -> list[Entity]:
        """The nodes whose name or id holds some text, in any case."""
        text = _caseless(pl.lit(_encodable(part)))
        holds = pl.col("lower").str.contains(text, literal=True) | pl.col("id").str.contains(text, literal=True)
        return _ranked(self._nodes.filter(holds), domain, limit)

    def type_of(self, node_id: str) -> str | None:
        return next(iter(self._nodes.filter(pl.col("id") == node_id)["type"]), None)


def type_order(domain: Domain) -> list[str]:
    """A domain's own types as it declares them, and then those that stand for sources."""
    return list(dict.fromkeys([*(spec.name for spec in domain.node_types), *domain.nodes]))


def _encodable(text: str) -> str:
    """A command line can hold bytes that are no text."""
    return text.strip().encode(errors="replace").decode()


def _caseless(text: pl.Expr) -> pl.Expr:
    # By way of upper case, so that ß equals ss.
    return text.str.normalize("NFC").str.to_uppercase().str.to_lowercase().str.replace_all("ς", "σ")


def _ranked(nodes: pl.DataFrame, domain: Domain, limit: int) -> list[Entity]:
    if nodes.height > 1:
        places = {name: place for place, name in enumerate(type_order(domain))}
        place = pl.col("type").replace_strict(places, default=len(places), return_dtype=pl.Int64)
        nodes = nodes.sort(place, -pl.col("source_count"), pl.col("name").str.len_chars(), "id")
    return [Entity(**row) for row in nodes.head(limit).select("id", "name", "type").to_dicts()]
