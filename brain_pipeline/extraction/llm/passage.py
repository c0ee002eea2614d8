"""One chunk of a pack, as grounding searches it."""

import re

from brain_pipeline.extraction.llm.quote_finder import Source
from brain_pipeline.extraction.recipes import Text
from brain_pipeline.schema.documents import Range
from brain_pipeline.schema.facts import Facts

Place = tuple[str, Range | None]
"""How and where a name is written. One in the lines above the chunk has no range."""

_AROUND_A_QUOTE = " \t\n'\"‘’“”«».,;:!?…"


class Passage:
    def __init__(self, text: Text) -> None:
        self.day, heading, speakers = text.context
        self.key, self.title, self.body, self.facts = text.key, text.title, Source(text.text), Facts()
        self._chunk, self._above = text.chunk, Source(" | ".join([text.title, heading, *speakers]))
        self._struck = [found.span() for found in re.finditer("~~.+?~~", text.text)]
        self._places: dict[str, list[Place]] = {}

    def places(self, name: str) -> list[Place]:
        """A place in the title, heading or speakers counts only if there is no other."""
        if name not in self._places:
            if spans := self.body.find(name):
                self._places[name] = [(self.body.text[slice(*at)], at) for at in spans]
            else:
                self._places[name] = [(self._above.text[slice(*at)], None) for at in self._above.find(name)[:1]]
        return self._places[name]

    def quoted(self, quote: str) -> list[Range]:
        """Struck words assert nothing."""
        bare = quote.strip(_AROUND_A_QUOTE)
        spans = (self.body.find(quote) if bare != quote else []) or self.body.find(bare)
        return [at for at in spans if not any(start <= at[0] and at[1] <= end for start, end in self._struck)]

    def sentences(self, span: Range) -> str:
        """Those that a quote touches, which is what a reader is shown as its evidence."""
        return self.body.text[slice(*self._chunk.widen(*span))] if self._chunk else self.body.text
