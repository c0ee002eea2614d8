"""Gives each claim to the chunks in which it stands, in their own characters. What stands in none is rejected."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from brain_pipeline.core import names
from brain_pipeline.domains.spec import Domain, EdgeSpec, NodeSpec
from brain_pipeline.extraction.lexicon import is_dictionary_word, lexicon_for
from brain_pipeline.extraction.llm.passage import Passage, Place
from brain_pipeline.extraction.llm.prompt import edge_types, node_types
from brain_pipeline.extraction.llm.properties import PropertyCheck
from brain_pipeline.extraction.llm.quote_finder import fold
from brain_pipeline.extraction.llm.reply import Claim, Claims, EdgeClaim, Kind, NodeClaim, StatementClaim, TypedClaim
from brain_pipeline.extraction.recipes import Text
from brain_pipeline.schema.documents import Range
from brain_pipeline.schema.facts import LABEL, EdgeFact, Facts, NodeFact, Reject, Role, StatementFact
from brain_pipeline.schema.records import AT
from brain_pipeline.schema.statements import STATUSES

Spec = TypeVar("Spec", NodeSpec, EdgeSpec)

MAX_LABEL_CHARS = 60


@dataclass(eq=False)
class Node:
    """A claimed node whose type is known and whose name stands in the pack."""

    claim: NodeClaim
    spec: NodeSpec
    names: list[str]
    """Its name, and then those of its aliases that stand in the pack."""
    placed: dict[str, NodeFact] = field(default_factory=dict)
    """Its first fact in each passage, by key."""


def ground(
    claims: Claims, texts: Sequence[Text], domain: Domain, language: str = "en", date_order: str = "auto"
) -> dict[str, Facts]:
    """Facts for every text of the pack, by its key, even if there are none."""
    pack = _Pack(list(map(Passage, texts)), domain, PropertyCheck(language, date_order))
    for item in claims.malformed:
        pack.reject("malformed", item)
    pack.add_nodes(_distinct(claims.nodes))
    for edge in _distinct(claims.edges):
        pack.add_edge(edge)
    if claims.statements is not None:
        pack.add_statements(_distinct(claims.statements))
    return {passage.key: passage.facts for passage in pack.passages}


class _Pack:
    def __init__(self, passages: Sequence[Passage], domain: Domain, check: PropertyCheck) -> None:
        self.passages, self._check, self._lexicon = passages, check, lexicon_for(check.language)
        self._node_types, self._edge_types = node_types(domain), edge_types(domain)
        self._by_name: dict[str, list[Node]] = defaultdict(list)
        self._by_alias: dict[str, list[Node]] = defaultdict(list)

    def add_nodes(self, claims: Sequence[NodeClaim]) -> None:
        nodes = []
        for claim in claims:
            if (spec := _spec(self._node_types, claim.type)) is None:
                self.reject("unknown_type", claim.payload)
            elif self._is_pronoun(claim.name):
                self.reject("pronoun", claim.payload)
            elif not any(passage.places(claim.name) for passage in self.passages):
                self.reject("ungrounded_name", claim.payload)
            else:
                nodes.append(node := Node(claim, spec, [claim.name, *self._aliases(claim)]))
                self._by_name[fold(claim.name)].append(node)
                for alias in set(map(fold, claim.aliases)):
                    self._by_alias[alias].append(node)
        for node in nodes:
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
            properties = self._stated_properties(claim, spec, passage, quote) | _label(claim, spec, passage)
            passage.facts.edges.append(EdgeFact(spec.name, start.ref, end.ref, quote, properties, claim.confidence))

    def add_statements(self, claims: Sequence[StatementClaim]) -> None:
        found: dict[Passage, list[StatementFact]] = {passage: [] for passage in self.passages}
        for claim in claims:
            kind, quoting = next((each for each in STATUSES if each == claim.kind.lower()), None), self._quoting(claim)
            if not kind or not quoting:
                quote_fault = "ungrounded_quote" if claim.quote else "missing_quote"
                self.reject(quote_fault if kind else "unknown_type", claim.payload)
                continue
            roles = {Role.TOPIC: claim.topic, Role.OWNER: claim.owner if kind == "task" else ""}
            # The same words may stand under several headings, or after several speakers.
            for name in filter(None, roles.values()):
                quoting = [passage for passage in quoting if self._node_in(passage, name)] or quoting
            for passage in quoting:
                for quote in passage.quoted(claim.quote):
                    found[passage].append(StatementFact(kind, *quote, claim.confidence))
                    self._add_roles(claim, roles, passage, quote)
        for passage, statements in found.items():
            passage.facts.statements = statements

    def reject(self, reason: str, payload: Any) -> None:
        """It goes to the chunk that holds most of its strings, and then most of its words."""
        values = payload.values() if isinstance(payload, dict) else [payload]
        strings = [value for value in values if isinstance(value, str)]
        words = set(re.findall(r"\w+", " ".join(strings)))

        def likeness(passage: Passage) -> tuple[int, int]:
            return sum(bool(passage.places(s)) for s in strings), sum(bool(passage.places(w)) for w in words)

        max(self.passages, key=likeness).facts.rejects.append(Reject(reason, payload))

    def _is_pronoun(self, name: str) -> bool:
        """ "IT" and "US" are names."""
        return names.fold(name) in self._lexicon.pronouns and not (name.isupper() and len(name) > 1)

    def _aliases(self, claim: NodeClaim) -> list[str]:
        kept = []
        for alias in claim.aliases:
            written = [written for passage in self.passages for written, _ in passage.places(alias)]
            if self._is_pronoun(alias) or not any(claim.name.islower() or self._may_be_name(each) for each in written):
                self.reject("ungrounded_alias", {"type": claim.type, "name": claim.name, "alias": alias})
            else:
                kept.append(alias)
        return kept

    def _may_be_name(self, written: str) -> bool:
        """ "@ada" and "abrennick" are other names for a thing that has capitals. "The firm" in lower case is none."""
        word = names.fold(written)
        is_handle = " " not in word and not (self._lexicon.is_ordinary(word) or is_dictionary_word(word))
        return not written.islower() or is_handle

    def _add_roles(self, claim: StatementClaim, roles: Mapping[Role, str], passage: Passage, scope: Range) -> None:
        """A topic or an owner that the chunk does not name is rejected, and the statement is kept."""
        for role, name in roles.items():
            if node := self._node_in(passage, name):
                fact = self._place(node, passage)
                passage.facts.nodes.append(replace(fact, quote=fact.span or scope, role=role, scope=scope, aliases=[]))
            elif name:
                passage.facts.rejects.append(Reject(f"ungrounded_{role}", claim.payload))

    def _node_in(self, passage: Passage, name: str) -> Node | None:
        return next((node for node in self._named(name) if _written(passage, node)), None)

    def _homes(self, node: Node) -> list[Passage]:
        """The chunks that name it. A pack's other documents may use the same word for something else."""
        name = node.claim.name
        homes = [passage for passage in self.passages if passage.places(name)]
        if " " not in name:
            homes = [home for home in homes if any(written == name for written, _ in home.places(name))] or homes
        if any(other.spec != node.spec for other in self._named(name)):
            homes = [home for home in self._quoting(node.claim) if home in homes] or homes
        return homes + self._homes_by_alias(node, {home.title for home in homes})

    def _homes_by_alias(self, node: Node, titles: set[str]) -> list[Passage]:
        """A reply lists a thing once, and later chunks of its document may have only its short name."""
        own = [alias for alias in node.names[1:] if self._named(alias) == [node]]
        others = (each for each in self.passages if each.title in titles and not each.places(node.claim.name))
        return [each for each in others if any(span for alias in own for _, span in _alias_places(each, alias))]

    def _place(self, node: Node, passage: Passage) -> NodeFact:
        """Give a node to a chunk, with a fact for each mention, unless it has it."""
        if passage.key not in node.placed:
            places = _written(passage, node)
            spellings = (written for alias in node.names[1:] for written, _ in _alias_places(passage, alias))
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
            fact, quote = self._place(node, passage), _nearest(passage, claim.quote, node.names)
            if properties := self._stated_properties(claim, node.spec, passage, quote):
                passage.facts.nodes.append(replace(fact, quote=quote, properties=properties, aliases=[]))

    def _stated_properties(
        self, claim: TypedClaim, spec: NodeSpec | EdgeSpec, passage: Passage, quote: Range
    ) -> dict[str, Any]:
        kept = {}
        for name, value in claim.properties.items():
            stated = value  # Validation rejects one that the type does not allow.
            if name in spec.properties or name == AT or spec.open:
                stated = self._check.stated(value, spec.properties.get(name), passage.sentences(quote), passage.day)
            if str(stated) != str(value):
                payload = claim.payload | {"properties": {name: value}}
                passage.facts.rejects.append(Reject("ungrounded_property", payload))
            if stated is not None and (name != LABEL or isinstance(spec, NodeSpec)):
                kept[name] = stated
        return kept

    def _named(self, name: str) -> list[Node]:
        return self._by_name[fold(name)] or self._by_alias[fold(name)]

    def _quoting(self, claim: Claim) -> list[Passage]:
        return [passage for passage in self.passages if claim.quote and passage.quoted(claim.quote)]


def _written(passage: Passage, node: Node) -> list[Place]:
    """The mentions of a node's name, or else of an alias. Those with the claim's own capitals come before others."""
    for name in node.names:
        places = passage.places(name) if name == node.claim.name else _alias_places(passage, name)
        if places:
            return [place for place in places if place[0] == name or " " in name] or places
    return []


def _alias_places(passage: Passage, alias: str) -> list[Place]:
    """The alias "Will" does not stand in "will"."""
    return [place for place in passage.places(alias) if alias.islower() or not place[0].islower()]


def _nearest(passage: Passage, quote: str, beside: Sequence[str]) -> Range:
    """A short quote may stand twice. The one that is meant is the one beside the names."""
    if len(places := passage.quoted(quote)) == 1:
        return places[0]
    starts = [found for name in beside if (found := [start for start, _ in passage.body.find(name)])]
    return min(places, key=lambda at: sum(min(abs(at[0] - each) for each in own) for own in starts))


def _label(claim: EdgeClaim, spec: EdgeSpec, passage: Passage) -> dict[str, str]:
    """It is the model's own wording, so it is only kept short. One that repeats the type says nothing."""
    label = " ".join(str(claim.label or claim.properties.get(LABEL, "")).replace("_", " ").lower().split())
    if len(label) > MAX_LABEL_CHARS:
        passage.facts.rejects.append(Reject("long_label", claim.payload))
        return {}
    return {LABEL: label} if label not in ("", spec.label(outgoing=True).lower()) else {}


def _spec(specs: Mapping[str, Spec], name: str) -> Spec | None:
    """Forgives `works for` in place of `WORKS_FOR`."""
    if name in specs:
        return specs[name]
    plain = re.sub(r"[ _-]", "", name).casefold()
    return next((specs[key] for key in specs if key.replace("_", "").casefold() == plain), None)


def _distinct(claims: Sequence[Kind]) -> list[Kind]:
    return list({repr(vars(claim)): claim for claim in claims}.values())
