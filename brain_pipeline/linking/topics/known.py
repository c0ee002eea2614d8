"""The nodes that a phrase or a title may already mean."""

import re
from typing import NamedTuple

import polars as pl

from brain_pipeline.core.names import slug
from brain_pipeline.domains.spec import COMMON_NODES, Domain
from brain_pipeline.extraction.lexicon import Lexicon
from brain_pipeline.linking.topics.cores import Cores
from brain_pipeline.linking.topics.phrases import key_of
from brain_pipeline.linking.topics.salience import MAX_CAPITALS, MIN_LINES, WORTH_A_PAGE
from brain_pipeline.linking.topics.threads import STANDING_OCCASIONS, STANDING_SHARE

_GROUP = re.compile(r"(.+?-.+?)-(?:wg|sig|working-group|team|committee)")


class Node(NamedTuple):
    canonical_id: str
    canonical_type: str
    full_name: str


class KnownNodes:
    """The nodes that names have made, by the key of each spelling, and the topics that are added to them."""

    def __init__(self, facts: pl.DataFrame, asked: pl.Series, domain: Domain, lexicon: Lexicon) -> None:
        """Only keys that are made of the words of the `asked` ones can be looked up."""
        assert domain.tagging
        self._spec, self._lexicon, self._untyped = domain.nodes[domain.tagging[0]], lexicon, domain.type_of("thing")
        of_sources = [spec.name for spec in (domain.document, *COMMON_NODES)]
        facts = facts.select("name", *Node._fields).filter(~pl.col("canonical_type").is_in(of_sources))
        wanted = asked.str.split("-").explode().unique()
        # Finding a key costs more than telling that a name has none of the words, in the singular or the plural.
        stems = wanted.str.extract(r"(\w+)").str.strip_suffix("y").fill_null("")
        has_a_stem = pl.col("name").str.to_lowercase().str.contains_any(pl.lit(stems).implode())
        keys = facts.select(pl.col("name").unique()).filter(has_a_stem).with_columns(key=key_of(pl.col("name")))
        words = keys.with_columns(word=pl.col("key").str.split("-")).explode("word")
        sharing = words.filter(pl.col("word").is_in(wanted.implode()))
        spellings = (
            facts.filter(pl.col("name").is_in(sharing["name"].implode()))
            .group_by("canonical_id", "canonical_type", "name")
            .agg(pl.min("full_name"), uses=pl.len())
            .join(keys, on="name")
            .sort("uses", "canonical_id", "name")
        )
        is_person = pl.col("canonical_type") == (domain.type_of("person") or "")
        people, things = spellings.filter(is_person)["key"], spellings.filter(~is_person)
        self._of_people = {*people, *people.str.split("-").explode()}
        self.by_key = {key: Node(*node) for key, *node in things.select("key", *Node._fields).iter_rows()}
        # People say "Tide Gates" for the Tide Gates Working Group.
        short = {found[1]: node for key, node in self.by_key.items() if (found := _GROUP.fullmatch(key))}
        self.by_key = short | self.by_key
        self._ids = facts["canonical_id"]

    def is_named(self, ids: pl.Series) -> pl.Series:
        """Whether names have made these nodes. They are far fewer than the facts, so those are looked up in them."""
        return ids.is_in(self._ids.filter(self._ids.is_in(ids.implode())).implode())

    def is_a_person(self, key: str) -> bool:
        return key not in self.by_key and (key in self._of_people or key.partition("-")[0] in self._lexicon.given_names)

    def node(self, key: str, name: str, first_name: str | None = None) -> Node:
        """The id comes from a thread's first title, so that it stays as later ones drift."""
        node_id = self._spec.id_format.replace("{slug}", slug(first_name or name))
        return self.by_key.setdefault(key, Node(node_id, self._spec.name, name))

    def generic(self, counts: pl.DataFrame, cores: Cores) -> list[str]:
        """Those whose every spelling is an ordinary word of any team, or stands only in a template."""
        is_ordinary = pl.col("is_widespread") & (pl.col("salience") < WORTH_A_PAGE)
        standing = (STANDING_SHARE * pl.col("all_occasions")).clip(STANDING_OCCASIONS)
        is_template = (pl.col("lines") < MIN_LINES) & (pl.col("occasions") >= standing)
        verdicts: dict[str, bool] = {}
        for key, capitals, ordinary, template in counts.select("key", "capitals", is_ordinary, is_template).iter_rows():
            if node := self.by_key.get(key):
                # Many teams speak of one company, and it is still that company.
                is_acronym = node.full_name.removesuffix("s").isupper() and node.canonical_type == self._untyped
                is_word = is_acronym or capitals < MAX_CAPITALS or self._lexicon.is_ordinary(key.rpartition("-")[2])
                is_generic = template or (ordinary and is_word) or all(map(cores.is_small, key.split("-")))
                verdicts[node.canonical_id] = is_generic and verdicts.get(node.canonical_id, True)
        return [node_id for node_id, is_generic in verdicts.items() if is_generic]
