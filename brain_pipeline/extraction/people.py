"""The facts about people that a document's layout states: who was there, and who spoke."""

from collections import defaultdict

import regex

from brain_pipeline.core.names import fold
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.attendance import listed_people
from brain_pipeline.extraction.handles import contact_mentions, note_contacts
from brain_pipeline.extraction.kinds import DEFINED, TITLES, WIFE
from brain_pipeline.extraction.lexicon import Lexicon
from brain_pipeline.extraction.names import overlap
from brain_pipeline.extraction.outline import outline
from brain_pipeline.extraction.speakers import Turn, recorded_turns, typed_turns
from brain_pipeline.schema.documents import Chunk, Document
from brain_pipeline.schema.facts import ASSERTED, ATTENDED, MENTIONS, EdgeFact, Facts, NodeFact, Ref, Role, Standing

CONFIDENCE = 0.95
LABEL_CONFIDENCE = 0.8

_TITLE = regex.compile(r"(?r)\b(\p{L}{2,9})\.? \Z")


def people_in_layout(document: Document, domain: Domain, lexicon: Lexicon) -> dict[str | None, Facts]:
    """By chunk id, and under None for the frontmatter."""
    facts: dict[str | None, Facts] = defaultdict(Facts)
    if not (person := domain.type_of("person")):
        return facts
    lines, meeting = outline(document.chunks), Ref(id=domain.node_of(document)[1])
    for name, aliases, is_present, chunk, span in listed_people(document, lines, lexicon):
        role = Role.PRESENT if is_present else Role.ABSENT
        node = NodeFact(name, person, span, aliases=aliases, confidence=CONFIDENCE, type_confidence=DEFINED, role=role)
        own = facts[chunk.chunk_id if chunk else None]
        own.nodes.append(node)
        if is_present and ATTENDED in domain.edges:
            own.edges.append(EdgeFact(ATTENDED, node.ref, meeting, span, confidence=CONFIDENCE))
    for turn in recorded_turns(document, lexicon):
        facts[turn.chunk.chunk_id].nodes.append(_speaker(turn, person, CONFIDENCE, DEFINED if turn.is_person else 0.0))
    for turn in typed_turns(lines, lexicon):
        vote = LABEL_CONFIDENCE if turn.is_person else 0.0
        facts[turn.chunk.chunk_id].nodes.append(_speaker(turn, person, LABEL_CONFIDENCE, vote))
    return facts


def with_people(
    names: list[NodeFact], placed: list[NodeFact], chunk: Chunk, text: str, domain: Domain, lexicon: Lexicon
) -> list[NodeFact]:
    """A chunk's names with the people that its layout has `placed`, who take the place of guesses at those words."""
    if not (person := domain.type_of("person")):
        return names
    contacts = list(contact_mentions(chunk, text, person))
    sure = [each for each in (*placed, *contacts) if each.span and (each.type_confidence or " " not in each.name)]

    def is_beaten(name: NodeFact) -> bool:
        rivals = [each for each in sure if overlap(each.span, name.span)]
        is_mere_label = all(is_only_a_label(each) for each in rivals) and len(rivals) == 1
        return bool(rivals) and not is_mere_label and name.type_confidence < ASSERTED

    names = [name for name in names if not is_beaten(name)]
    for name in names:
        _keep_title(name, text, person, lexicon)
    names += (*placed, *(each for each in contacts if all(each.span != other.span for other in placed)))
    note_contacts(names, chunk, person)
    return names


def is_only_a_label(name: NodeFact) -> bool:
    """Whether a fact stands where a speaker would, and nothing else says that it is a name."""
    return name.role == Role.SPEAKER and not (name.span and name.type_confidence)


def _keep_title(name: NodeFact, text: str, person: str, lexicon: Lexicon) -> None:
    """The title is all that tells "Mrs. Dunnage", or "Mrs. Osric Dunnage", from her husband."""
    if name.span and name.type_confidence < ASSERTED and (found := _TITLE.search(text, 0, name.span[0])):
        first, *rest = fold(name.name).split()
        title = None if found[1].isupper() or found[1] in ("ms", "miss") else TITLES.get(fold(found[1]))
        if title and (not rest or (title == WIFE and first in lexicon.mens_names)):
            name.span = (found.start(), name.span[1])
            name.name, name.type, name.standing = text[slice(*name.span)], person, Standing.NAME


def _speaker(turn: Turn, person: str, confidence: float, type_confidence: float) -> NodeFact:
    return NodeFact(
        turn.name,
        person,
        turn.span,
        quote=None if turn.span else (turn.scope[0], turn.scope[0] + 1),
        aliases=list(turn.aliases),
        confidence=confidence,
        type_confidence=type_confidence,
        standing=Standing.NAME if turn.is_person else Standing.POSSIBLE,
        via=MENTIONS if turn.span else None,
        role=Role.SPEAKER,
        scope=turn.scope,
    )
