"""The facts about who has which role in a body: one that the words name, or the team whose minutes these are."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

import regex

from brain_pipeline.core.names import fold
from brain_pipeline.core.patterns import compiled
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.appointments import BODY_WORDS, Appointment, appointments, names_a_body
from brain_pipeline.extraction.lexicon import Lexicon, is_dictionary_word
from brain_pipeline.extraction.names import overlap
from brain_pipeline.extraction.outline import Line, outline
from brain_pipeline.schema.documents import Chunk, Document, Range
from brain_pipeline.schema.facts import EdgeFact, Facts, NodeFact, Role, Standing

WORKS_FOR = "WORKS_FOR"
UNNAMED = "The team"
CONFIDENCE = 0.85
SURE_TYPE = 0.8
MAX_LINE_CHARS = 600
USES_OF_OWN_INITIALS = 4

_OF_A_MEETING = compiled(r"\b(?:minutes|meetings?|agenda|AGM)\b", regex.IGNORECASE)
_NOT_OF_A_NAME = compiled(
    r"\b(?:minutes|meetings?|agenda|notes?|weekly|monthly|regular|public|private|call|sync|updates?|reports?|from|draft"
    r"|post|agm|annual|general|inbox|raw|archive)\b|\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]|[\d_]+(?:st|nd|rd|th)?|[:,|/*]|(?<!\w)-|-(?!\w)|[–—#]",
    regex.IGNORECASE,
)
_NAMES_A_BODY = compiled(rf"(?:\p{{Lu}}[\w.&-]* (?:(?:of|for|and|&) )?){{1,5}}(?i:{BODY_WORDS})\b|\b(?:SIG|WG)[ -]\w+")
_OWN_INITIALS = compiled(r"\b(?!WG|SIG)\p{Lu}{2,4}(?=,? (?i:meetings?|members?|(?:vice.)?chair|agenda)\b)")
_NICKNAME = compiled(r' ["“](\w+)["”]')
_IS_GENERIC = compiled(BODY_WORDS, regex.IGNORECASE)
_OFFICES = ("chair", "vice chair", "co-chair", "treasurer", "secretary", "president", "vice president")
"""These are a committee's, so they need no sign that the note is minutes."""
_NOT_OF_ONE_MEETING = ("vice chair", "treasurer", "president", "vice president")


class Bodies:
    """Only dated text is read so. An encyclopedia's "she was elected president" speaks of no team of the writer's."""

    def __init__(self, document: Document, attendees: Iterable[str], domain: Domain, lexicon: Lexicon) -> None:
        self._document, self._lexicon = document, lexicon
        self._person, self._body = domain.type_of("person") or "", domain.type_of("organization") or ""
        self._is_wanted = WORKS_FOR in domain.edges and domain.edges[WORKS_FOR].allows(self._person, self._body)
        self._first_names = {word for name in attendees for word in fold(name).split()[:1]}
        named = f"{document.title} {document.path}".replace("_", " ")
        self._vacancy: tuple[Line, str] | None = None
        """Where a role was last given up, and in which body. "Ada replaces him" may follow."""
        self._is_minutes = bool(self._first_names or _OF_A_MEETING.search(named))

    def facts(self, chunk: Chunk, names: Sequence[NodeFact]) -> Facts:
        facts = Facts()
        for line, each in self._found.get(id(chunk), ()) if self._is_wanted and chunk.stated_on else ():
            person, body = self._holder(chunk, each, names), self._body_of(line, each)
            if body and each.change == "ends" and each.label:
                self._vacancy = line, body.name
            if not (person and body) or (each.change == "labelled" and not self._is_among_officers(line)):
                continue
            # In "Acme Chair" the first word is a body, and in "Acting Chair" it is none.
            is_known = any(name.type == self._body and overlap(name.span, body.span) for name in names)
            if not body.span or is_known or not body.name.istitle() or " " in body.name:
                facts.nodes += (node for node in (person, body) if node not in names)
                facts.edges.append(EdgeFact(WORKS_FOR, person.ref, body.ref, each.span, confidence=CONFIDENCE))
        return facts

    @cached_property
    def _lines(self) -> list[Line]:
        return outline(self._document.chunks)

    @cached_property
    def _found(self) -> dict[int, list[tuple[Line, Appointment]]]:
        """By chunk."""
        found: dict[int, list[tuple[Line, Appointment]]] = {}
        for line in self._lines:
            if line.kind != "code" and len(line.text) <= MAX_LINE_CHARS:
                found.setdefault(id(line.chunk), []).extend((line, each) for each in _in_line(line))
        return found

    def _is_among_officers(self, line: Line) -> bool:
        """ "Chair: Ada" and "Secretary: Tom" often say who led and minuted one meeting. No meeting has a treasurer."""
        beside = (each for other, each in self._found[id(line.chunk)] if other.parent is line.parent)
        return any(each.change == "labelled" and each.label in _NOT_OF_ONE_MEETING for each in beside)

    def _holder(self, chunk: Chunk, each: Appointment, names: Sequence[NodeFact]) -> NodeFact | None:
        """A name that nothing else takes for a person's must look like one: "Vite is replacing Webpack"."""
        there = [name for name in names if overlap(name.span, each.person)]
        people = [name for name in there if name.type == self._person and name.type_confidence]
        if each.change == "listed":
            return next((name for name in people if name.role in (Role.PRESENT, Role.ABSENT)), None)
        written = chunk.text[slice(*each.person)]
        if nickname := _NICKNAME.search(written):  # Other readers stop at it, and take the first name for another's.
            name, aliases = written.replace(nickname[0], ""), [nickname[1]]
            return NodeFact(name, self._person, each.person, aliases=aliases, confidence=CONFIDENCE)
        first = fold(written.split()[0])
        is_other = any(name.type != self._person and name.type_confidence >= SURE_TYPE for name in there)
        if people or (is_other and first not in self._lexicon.given_names):
            return next(iter(people), None)
        is_known = first in self._lexicon.given_names or first in self._first_names or written[0] == "@"
        if is_known or (each.label in _OFFICES and not is_dictionary_word(first)):
            return NodeFact(written, self._person, each.person, confidence=CONFIDENCE, type_confidence=SURE_TYPE)
        return None

    def _body_of(self, line: Line, each: Appointment) -> NodeFact | None:
        written = line.chunk.text[slice(*each.body)] if each.body else ""
        if names_a_body(line.chunk.text, each):
            return self._node(self._team if self._is_the_team(written) else written, each.body, each.span)
        if self._vacancy and not each.label and self._vacancy[0] in (line, line.parent):
            return self._node(self._vacancy[1], None, each.span)
        is_office, is_news = each.label in _OFFICES, each.change in ("begins", "succeeds", "ends")
        if each.label in ("president", "vice president"):  # Firms and countries have one too.
            is_office = self._is_minutes and "," not in line.chunk.text[slice(*each.span)].partition("(")[2]
        if not (is_office or written or (self._is_minutes and is_news)):
            return None
        above = (
            found[0] for up in line.ancestors() if (found := _NAMES_A_BODY.fullmatch(self._without_filler(up.text)))
        )
        name = self._team if each.change in ("listed", "labelled") else next(above, self._team)
        if written.lower() in ("board", "council") and written.lower() not in name.lower():
            name = written.title()
        return self._node(self._team if name in self._team else name, None, each.span)

    def _is_the_team(self, written: str) -> bool:
        """As "CPC" is, also in "the Electron CPC representative", in the minutes of the Cross Project Council."""
        last, own = written.split()[-1], self._team.split()
        return (
            last.isupper()
            and (last == own[-1] or "".join(word[0] for word in own).endswith(last))
            and last not in ("WG", "SIG")
        )

    def _node(self, name: str, span: Range | None, quote: Range) -> NodeFact:
        name = " ".join(name.split())
        return NodeFact(
            name, self._body, span, quote, confidence=CONFIDENCE, type_confidence=CONFIDENCE, standing=Standing.NAME
        )

    @cached_property
    def _team(self) -> str:
        """By the title or the first heading, or the initials in "TAC members" and "TAC chair", or else the folder."""
        heading = next((line.text for line in self._lines if line.kind == "heading"), "")
        for title in (self._document.title, heading):
            name = self._without_filler(title)
            if found := _NAMES_A_BODY.search(name):
                return found[0]
            is_own = not all(is_dictionary_word(fold(word)) and not word.isupper() for word in name.split())
            if _IS_GENERIC.fullmatch(name) or (
                is_own and _OF_A_MEETING.search(title) and name[0].isupper() and len(name) > 1
            ):
                return " ".join(word for word in name.split() if not word.islower()) or name.title()
        text = "\n".join(chunk.text for chunk in self._document.chunks)
        uses = {found: text.count(found) for found in _OWN_INITIALS.findall(text)}
        initials = [
            found for found in sorted(uses, key=lambda found: -uses[found]) if uses[found] >= USES_OF_OWN_INITIALS
        ]
        folders = (
            self._without_filler(name).title() for name in reversed(PurePosixPath(self._document.path).parts[:-1])
        )
        return next(filter(None, (*initials, *folders)), UNNAMED)

    def _without_filler(self, title: str) -> str:
        words = [
            word
            for word in _NOT_OF_A_NAME.sub(" ", title).split()
            if fold(word).rstrip(".") not in self._lexicon.calendar and word != "-"
        ]
        while words and fold(words[0]) in self._lexicon.function_words:
            del words[0]
        while words and fold(words[-1]) in self._lexicon.function_words:
            del words[-1]
        return " ".join(words)


def _in_line(line: Line) -> Iterator[Appointment]:
    """With offsets into the chunk."""
    start = line.span[0]
    for each in appointments(line.text):
        person, span = ((first + start, last + start) for first, last in (each.person, each.span))
        yield each._replace(person=person, span=span, body=each.body and (each.body[0] + start, each.body[1] + start))
