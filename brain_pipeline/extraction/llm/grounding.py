"""Gives each claim to the chunks in which it stands, in their own characters. What stands in none is rejected."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from brain_pipeline.domains.spec import Domain, EdgeSpec, NodeSpec
from brain_pipeline.extraction.llm.prompt import edge_types, node_types
from brain_pipeline.extraction.llm.quote_finder import Source, fold
from brain_pipeline.extraction.llm.reply import Claim, Claims, EdgeClaim, Kind, NodeClaim
from brain_pipeline.extraction.recipes import Text
from brain_pipeline.schema.documents import Range
from brain_pipeline.schema.facts import EdgeFact, Facts, NodeFact, Reject
from brain_pipeline.sources.dates import names_month

Spec = TypeVar("Spec", NodeSpec, EdgeSpec)

_AROUND_A_QUOTE = " \t\n'\"‘’“”«».,;:!?…"


class Passage:
    """One chunk of a pack, and the facts that it is given."""

    def __init__(self, text: Text, language: str) -> None:
        self.key, self.body, self.title, self.facts = text.key, Source(text.text), Source(text.title), Facts()
        self.language = language
        self._places: dict[str, list[tuple[str, Range | None]]] = {}

    def places(self, name: str) -> list[tuple[str, Range | None]]:
        """How and where a name is written. A place in the title has no range, and counts only if there is no other."""
        if name not in self._places:
            if spans := self.body.find(name):
                self._places[name] = [(self.body.text[slice(*at)], at) for at in spans]
            else:
                self._places[name] = [(self.title.text[slice(*at)], None) for at in self.title.find(name)[:1]]
        return self._places[name]

    def quoted(self, quote: str) -> list[Range]:
        bare = quote.strip(_AROUND_A_QUOTE)
        return (self.body.find(quote) if bare != quote else []) or self.body.find(bare)


@dataclass(eq=False)
class Node:
    """A claimed node whose type is known and whose name stands in the pack."""

    claim: NodeClaim
    spec: NodeSpec
    placed: dict[str, NodeFact] = field(default_factory=dict)
    """Its first fact in each passage, by key."""

    @property
    def names(self) -> list[str]:
        return [self.claim.name, *self.claim.aliases]


def ground(claims: Claims, texts: Sequence[Text], domain: Domain, language: str = "en") -> dict[str, Facts]:
    """Facts for every text of the pack, by its key, even if there are none."""
    pack = _Pack([Passage(text, language) for text in texts], domain)
    for item in claims.malformed:
        pack.reject("malformed", item)
    pack.add_nodes(_distinct(claims.nodes))
    for edge in _distinct(claims.edges):
        pack.add_edge(edge)
    return {passage.key: passage.facts for passage in pack.passages}


class _Pack:
    def __init__(self, passages: Sequence[Passage], domain: Domain) -> None:
        self.passages = passages
        self._node_types, self._edge_types = node_types(domain), edge_types(domain)
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        self._by_alias: dict[str, list[Node]] = defaultdict(list)

    def add_nodes(self, claims: Sequence[NodeClaim]) -> None:
        nodes = []
        for claim in claims:
            if (spec := _spec(self._node_types, claim.type)) is None:
                self.reject("unknown_type", claim.payload)
            elif not any(passage.places(claim.name) for passage in self.passages):
                self.reject("ungrounded_name", claim.payload)
            else:
                nodes.append(node := Node(claim, spec))
                self._by_name[fold(claim.name)].append(node)
                for alias in set(map(fold, claim.aliases)):
                    self._by_alias[alias].append(node)
        for node in nodes:
            for alias in node.claim.aliases:
                if not any(_alias_places(passage, alias, node) for passage in self.passages):
                    self.reject("ungrounded_alias", {"type": node.claim.type, "name": node.claim.name, "alias": alias})
            for passage in self._homes(node):
                self._place(node, passage)
            self._add_properties(node)

    def add_edge(self, claim: EdgeClaim) -> None:
        spec, quoting = _spec(self._edge_types, claim.type), self._quoting(claim)
        pairs = [(start, end) for start in self._named(claim.start) for end in self._named(claim.end) if start != end]
        fitting = [(start, end) for start, end in pairs if spec and spec.allows(start.spec.name, end.spec.name)]
        homes = {
            passage: pair
            for pair in reversed(fitting)
            for passage in quoting
            if all(_written(passage, node) for node in pair)
        }
        if spec is None or not homes:
            faults = {
                "unknown_type": spec is None,
                "unknown_endpoint": not pairs,
                "wrong_endpoints": not fitting,
                "missing_quote": not claim.quote,
                "ungrounded_quote": not quoting,
                "endpoint_not_in_chunk": True,
            }
            self.reject(next(reason for reason, holds in faults.items() if holds), claim.payload)
            return
        for passage, pair in homes.items():
            start, end = (self._place(node, passage) for node in pair)
            quote = _nearest(passage, claim.quote, [name for node in pair for name in node.names])
            properties = _stated_properties(claim, spec, passage)
            passage.facts.edges.append(EdgeFact(spec.name, start.ref, end.ref, quote, properties, claim.confidence))

    def reject(self, reason: str, payload: Any) -> None:
        """It goes to the chunk that holds most of its strings, and then most of its words."""
        values = payload.values() if isinstance(payload, dict) else [payload]
        strings = [value for value in values if isinstance(value, str)]
        words = set(re.findall(r"\w+", " ".join(strings)))

        def likeness(passage: Passage) -> tuple[int, int]:
            return sum(bool(passage.places(s)) for s in strings), sum(bool(passage.places(w)) for w in words)

        max(self.passages, key=likeness).facts.rejects.append(Reject(reason, payload))

    def _homes(self, node: Node) -> list[Passage]:
        """The chunks that name it. A pack's other documents may use the same word for something else."""
        name = node.claim.name
        homes = [passage for passage in self.passages if passage.places(name)]
        if " " not in name:
            homes = [home for home in homes if any(written == name for written, _ in home.places(name))] or homes
        if any(other.spec != node.spec for other in self._named(name)):
            homes = [home for home in self._quoting(node.claim) if home in homes] or homes
        return homes

    def _place(self, node: Node, passage: Passage) -> NodeFact:
        """Give a node to a chunk, with a fact for each mention, unless it has it."""
        if passage.key not in node.placed:
            places = _written(passage, node)
            spellings = (written for alias in node.claim.aliases for written, _ in _alias_places(passage, alias, node))
            aliases = [alias for alias in dict.fromkeys(spellings) if fold(alias) != fold(places[0][0])]
            facts = [NodeFact(name, node.spec.name, span, confidence=node.claim.confidence) for name, span in places]
            facts[0].aliases, node.placed[passage.key] = aliases, facts[0]
            passage.facts.nodes += facts
        return node.placed[passage.key]

    def _add_properties(self, node: Node) -> None:
        """Without a quote that stands beside the name, the properties are rejected and the name is kept."""
        claim = node.claim
        homes = [passage for passage in self._quoting(claim) if _written(passage, node)]
        if not homes and (claim.properties or claim.quote):
            self.reject("ungrounded_quote" if claim.quote else "missing_quote", claim.payload)
        for passage in homes if claim.properties else ():
            fact = self._place(node, passage)
            quote, properties = (
                _nearest(passage, claim.quote, node.names),
                _stated_properties(claim, node.spec, passage),
            )
            if properties:
                passage.facts.nodes.append(
                    NodeFact(fact.name, fact.type, fact.span, quote, properties=properties, confidence=claim.confidence)
                )

    def _named(self, name: str) -> list[Node]:
        return self._by_name[fold(name)] or self._by_alias[fold(name)]

    def _quoting(self, claim: Claim) -> list[Passage]:
        return [passage for passage in self.passages if claim.quote and passage.quoted(claim.quote)]


def _written(passage: Passage, node: Node) -> list[tuple[str, Range | None]]:
    """The mentions of a node's name, or else of an alias. Those with the claim's own capitals come before others."""
    for name in node.names:
        places = passage.places(name) if name == node.claim.name else _alias_places(passage, name, node)
        if places:
            return [place for place in places if place[0] == name or " " in name] or places
    return []


def _alias_places(passage: Passage, alias: str, node: Node) -> list[tuple[str, Range | None]]:
    """Words such as "she" and "the firm" stand in the text, but are no other name for a thing that has capitals."""
    return [place for place in passage.places(alias) if node.claim.name.islower() or not place[0].islower()]


def _nearest(passage: Passage, quote: str, names: Sequence[str]) -> Range:
    """A short quote may stand twice. The one that is meant is the one beside the names."""
    if len(places := passage.quoted(quote)) == 1:
        return places[0]
    starts = [found for name in names if (found := [start for start, _ in passage.body.find(name)])]
    return min(places, key=lambda at: sum(min(abs(at[0] - each) for each in own) for own in starts))


def _stated_properties(claim: Claim, spec: NodeSpec | EdgeSpec, passage: Passage) -> dict[str, Any]:
    """The claim's properties, with each date cut back to what the chunk holds: models know many by heart."""
    kept = {}
    for name, value in claim.properties.items():
        stated = _stated_date(str(value), passage) if spec.properties.get(name) == "date" else value
        if str(stated) != str(value):
            passage.facts.rejects.append(Reject("ungrounded_property", claim.payload | {"properties": {name: value}}))
        if stated is not None:
            kept[name] = stated
    return kept


def _stated_date(date: str, passage: Passage) -> str | None:
    if not (parts := re.fullmatch(r"(\d{1,4})(?:-(\d\d))?(?:-(\d\d))?", date)):
        return date  # Validation rejects it, for its form.
    (year, month, day), text = parts.groups(), f"{passage.title.text} {passage.body.text}"
    numbers = set(map(int, re.findall(r"(?<!\d)\d{1,4}(?!\d)", text)))
    if int(year) not in numbers:
        return None
    if month and int(month) not in numbers and not names_month(text, int(month), passage.language):
        return year
    return f"{year}-{month}" if day and int(day) not in numbers else date


def _spec(specs: Mapping[str, Spec], name: str) -> Spec | None:
    """Forgives `works for` in place of `WORKS_FOR`."""
    if name in specs:
        return specs[name]
    plain = re.sub(r"[ _-]", "", name).casefold()
    return next((specs[key] for key in specs if key.replace("_", "").casefold() == plain), None)


def _distinct(claims: Sequence[Kind]) -> list[Kind]:
    return list({repr(vars(claim)): claim for claim in claims}.values())
