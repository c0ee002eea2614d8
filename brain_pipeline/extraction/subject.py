"""What a document is titled after, and where its text names that."""

import re
from dataclasses import replace

from brain_pipeline.core.names import fold, slug, split_qualifier
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.kinds import UNKNOWN, Guess, guess_kind, kind_from_definition, kind_from_description
from brain_pipeline.extraction.lexicon import Lexicon
from brain_pipeline.extraction.names import overlap
from brain_pipeline.schema import records
from brain_pipeline.schema.documents import Chunk, Document, Range
from brain_pipeline.schema.facts import ABOUT, ASSERTED, NodeFact, Standing

MAX_SUBJECT_WORDS = 12
CONFIDENCE = 0.9

_WORDS = re.compile(r"[^\W_]+")


class Subject:
    """Collects the evidence for a title's subject, one chunk after another."""

    def __init__(self, document: Document, domain: Domain, lexicon: Lexicon) -> None:
        self._document, self._domain, self._lexicon = document, domain, lexicon
        self.name, qualifier = split_qualifier(document.title)
        self._words = _WORDS.findall(fold(self.name))
        self._guess = kind_from_description(qualifier, lexicon)
        self._aliases = list(document.aliases)
        self._is_named = False

    @property
    def exists(self) -> bool:
        """ "2026-03-02", "Note 7" and "README" are titles, but of nothing."""
        telling = [word for word in self._words if not word.isdigit() and word not in self._lexicon.calendar]
        is_generic = all(word in self._lexicon.generic_titles for word in telling)
        is_sentence = len(self._words) > MAX_SUBJECT_WORDS or (self.name.endswith(".") and len(self._words) > 5)
        is_written = self._document.origin in ("file", "human") and self._document.format != records.FORMAT
        return not is_generic and not is_sentence and is_written

    def mark(self, chunk: Chunk, text: str, names: list[NodeFact]) -> list[NodeFact]:
        """Return the chunk's names with each place that names the subject, in place of any fragments found there."""
        for span in self._places(text):
            sentence, rivals = chunk.sentence_at(span[0]), [name for name in names if overlap(name.span, span)]
            if sentence.kind == "heading" or any(_reaches_beyond(name, span) for name in rivals):
                continue
            if guess := kind_from_definition(text[span[1] : sentence.char_end], self._lexicon):
                self._guess = self._guess or guess
            names = [name for name in names if name not in rivals or _stands(name, span)]
            if fact := self._fact(chunk.text[slice(*span)], UNKNOWN):
                names.append(replace(fact, span=span))
                self._is_named = True
        if chunk is self._document.chunks[0] and names:
            self._note_variant(chunk, min(names, key=lambda name: name.span or (len(text), 0)))
        return names

    def fact(self) -> NodeFact | None:
        """The node that the document is about, once every chunk has been marked."""
        by_title = guess_kind(fold(self.name).split(), "", "", self._lexicon) if self._looks_like_a_name() else UNKNOWN
        fact = self._fact(self.name, self._guess or by_title)
        is_certain = self._is_named or self._aliases or by_title != UNKNOWN or self._guess
        standing = Standing.NAME if is_certain else Standing.TITLE
        return fact and replace(fact, via=ABOUT, standing=standing, aliases=self._aliases)

    def _fact(self, name: str, guess: Guess) -> NodeFact | None:
        node_type = self._domain.type_of(guess.kind) or self._domain.type_of("thing")
        return NodeFact(name, node_type, confidence=CONFIDENCE, type_confidence=guess.confidence) if node_type else None

    def _looks_like_a_name(self) -> bool:
        words = self.name.split()
        return len(words) <= 5 and words[0][0].isupper() and words[-1][0].isupper()

    def _places(self, text: str) -> list[Range]:
        """Several words match in any case, unless they are all small ones; one word must be written as in the title."""
        words = _WORDS.findall(self.name)
        if not words or words[-1].lower() not in text.lower():
            return []
        telling = [word for word in self._words if word not in self._lexicon.function_words]
        ending = re.escape(found[0]) if (found := re.search(r"[+#]+$", self.name)) else ""
        pattern = r"[^\w\0\n]{1,3}".join(map(re.escape, words)) + ending
        # Chinese and Japanese put no space around a word.
        bounded = pattern if self.name[0] >= "\u2e80" else rf"(?<![\w-]){pattern}(?![\w+#])"
        if len(words) == 1 and self.name.islower():
            return []
        return [match.span() for match in re.finditer(bounded, text, re.IGNORECASE if len(telling) > 1 else 0)]

    def _note_variant(self, chunk: Chunk, first: NodeFact) -> None:
        """A text that opens with "Terence D. Robinson" under the title "Terence Robinson" gives it another name."""
        words = _WORDS.findall(fold(first.name))
        opens = first.span and first.span[0] - chunk.sentences[0].char_start < 6
        if not opens or len(self._words) < 2 or len(words) < 2 or slug(first.name) == slug(self.name):
            return
        is_person = first.type == self._domain.type_of("person")
        if (
            is_person
            and words[-1] == self._words[-1]
            and (self._words[0] in words or words[0][:3] == self._words[0][:3])
        ):
            self._aliases.append(first.name)


def _reaches_beyond(name: NodeFact, span: Range) -> bool:
    return bool(name.span and (name.span[0] < span[0] or name.span[1] > span[1] + 1))


def _stands(name: NodeFact, span: Range) -> bool:
    return name.span == span or name.type_confidence >= ASSERTED
