"""The sentences that may state a decision or a task, each with what stands around it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import regex

from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.extraction.outline import Line, outline
from brain_pipeline.schema.documents import SPEAKER, Chunk, Range, Span
from brain_pipeline.statements.cues import NAME, TASK_COLUMN
from brain_pipeline.statements.groups import Hosts
from brain_pipeline.statements.people import people_of

_LABEL = regex.compile(
    rf"(?:({NAME})(?: \([^)]{{1,30}}\))?(?::| [-–—])"
    rf"|[\[(]({NAME}|\p{{Ll}}{{3,}}(?=\]))[\])]:?) +(?=\S)"
)
_STRUCK = regex.compile(r"~~.+?~~")


@dataclass(eq=False, slots=True)
class Candidate:
    line: Line
    span: Range
    label: str
    """What opens it, as in "Ana: ..." or "Decision: ...". Empty if nothing does."""
    body: str
    """The rest of the sentence."""
    before: "Candidate | None" = field(repr=False)
    """The sentence before it, since the last heading."""
    has_children: bool
    people: frozenset[str] = field(repr=False)
    """What its document calls those who attend or speak, in lower case."""
    hosts: Hosts = field(repr=False)
    after: "Candidate | None" = field(default=None, repr=False)
    """The sentence after it, up to the next heading."""

    @property
    def text(self) -> str:
        return self.line.chunk.text[slice(*self.span)]

    @property
    def opens_line(self) -> bool:
        return self.span[0] == self.line.span[0]

    @property
    def headings(self) -> list[str]:
        """The text of the items, labels and headings that it stands under, the nearest first."""
        return [line.text for line in self.line.ancestors()]

    def earlier(self) -> Iterator["Candidate"]:
        """The sentences before it since the last heading, the nearest first."""
        each = self.before
        while each:
            yield each
            each = each.before


def candidates(chunks: Iterable[Chunk], title: str = "") -> list[Candidate]:
    """Those of one document, in reading order."""
    return candidates_in(outline(chunks), title)


def candidates_in(lines: Sequence[Line], title: str = "") -> list[Candidate]:
    """Headings, code, data and struck words state nothing."""
    parents, people, hosts = {line.parent for line in lines}, people_of(lines), Hosts(title, lines)
    found, before = list[Candidate](), None
    for line in lines:
        if line.kind in ("heading", "code") or (line.kind == "row" and not TASK_COLUMN.search(line.text)):
            before = None
            continue
        struck = [each.span() for each in _STRUCK.finditer(line.chunk.text, *line.span)]
        for start, end in [line.span] if line.kind == "row" else [span[1:3] for span in line.sentences]:
            text = line.chunk.text[start:end]
            if not any(2 * (min(end, last) - max(start, first)) > end - start for first, last in struck):
                label, body = _labelled(line, _STRUCK.sub("", text))
                found.append(Candidate(line, (start, end), label, body, before, line in parents, people, hosts))
                if before:
                    before.after = found[-1]
                before = found[-1]
    return found


def message_candidates(text: str) -> list[Candidate]:
    """Those of a message that stands alone, read as one in a chat is."""
    sentences = [Span("prose", *span) for span in split_sentences(text)]
    return candidates([Chunk("", "", text, "", sentences, [Span(SPEAKER, 0, len(text), "someone")])])


def _labelled(line: Line, text: str) -> tuple[str, str]:
    if speaker := line.speaker:
        return "", text.removeprefix(f"{speaker}: ")
    found = _LABEL.match(text)
    return (found[1] or found[2], text[found.end() :]) if found else ("", text)
