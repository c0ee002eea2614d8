"""The sentences that may state a decision or a task, each with what stands around it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import regex

from brain_pipeline.core.sentences import split_sentences
from brain_pipeline.extraction.outline import Line, outline
from brain_pipeline.schema.documents import SPEAKER, Chunk, Range, Span
from brain_pipeline.statements.cues import NAME, TASK_COLUMN

_LABEL = regex.compile(
    rf"(?:({NAME})(?: \([^)]{{1,30}}\))?(?::| [-–—])"
    rf"|[\[(]({NAME}|\p{{Ll}}{{3,}}(?=\]))[\])]:?) +(?=\S)"
)
_STRUCK = regex.compile(r"~~.+?~~")


@dataclass(frozen=True, slots=True)
class Candidate:
    line: Line
    span: Range
    label: str
    """What opens it, as in "Ana: ..." or "Decision: ...". Empty if nothing does."""
    body: str
    """The rest of the sentence."""
    before: "Candidate | None"
    """The sentence before it, since the last heading."""
    has_children: bool = False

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


def candidates(chunks: Iterable[Chunk]) -> Iterator[Candidate]:
    """Those of one document, in reading order. Headings, code, data and struck words state nothing."""
    lines = outline(chunks)
    parents = {line.parent for line in lines}
    before = None
    for line in lines:
        if line.kind in ("heading", "code") or (line.kind == "row" and not TASK_COLUMN.search(line.text)):
            before = None
            continue
        struck = [found.span() for found in _STRUCK.finditer(line.chunk.text, *line.span)]
        for start, end in [line.span] if line.kind == "row" else [span[1:3] for span in line.sentences]:
            text = line.chunk.text[start:end]
            if not any(2 * (min(end, last) - max(start, first)) > end - start for first, last in struck):
                before = Candidate(line, (start, end), *_labelled(line, _STRUCK.sub("", text)), before, line in parents)
                yield before


def message_candidates(text: str) -> list[Candidate]:
    """Those of a message that stands alone, read as one in a chat is."""
    sentences = [Span("prose", *span) for span in split_sentences(text)]
    return list(candidates([Chunk("", "", text, "", sentences, [Span(SPEAKER, 0, len(text), "someone")])]))


def _labelled(line: Line, text: str) -> tuple[str, str]:
    if speaker := line.speaker:
        return "", text.removeprefix(f"{speaker}: ")
    found = _LABEL.match(text)
    return (found[1] or found[2], text[found.end() :]) if found else ("", text)
