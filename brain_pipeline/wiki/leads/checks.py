"""Whether the quotes that a sentence cites bear it out: by their words, and then by the NLI model if there is one."""

import calendar
import json
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.fanout import Parallelism, fan_out
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.progress import Progress
from brain_pipeline.core.terms import normalise, terms, words
from brain_pipeline.memory.cues import NEGATION
from brain_pipeline.models.hub import CONVERSION_VERSION, ModelFiles
from brain_pipeline.models.results import ResultStore
from brain_pipeline.wiki.leads.requests import Quote, described, outcome

MIN_SHARED_WORDS = 0.4
MIN_ENTAILMENT = 0.9
"""Below it, the model lets a plan pass for something done."""


class Cited(NamedTuple):
    """A sentence of a lead."""

    text: str
    subject: str
    quotes: list[Quote]

    @property
    def premise(self) -> str:
        return " ".join([f"Notes on {self.subject}.", *map(described, self.quotes)])

    @property
    def key(self) -> str:
        """It begins with the chunks' digests, so `gc` keeps a result for as long as all of them."""
        return f"{'+'.join(sorted({quote['text_key'] for quote in self.quotes}))}#{digest(self.premise, self.text)}"


def has_its_words(sentence: Cited, people: Collection[str], language: str) -> bool:
    """Its names, numbers and any negation must stand in the quotes, and so must a fair share of its other words.

    `people` are the words of people's names, which tell a name that opens the sentence from any other first word.
    """
    text, premise = sentence.text, sentence.premise
    exact = [
        word
        for at, word in enumerate(re.findall(r"\w+", text))
        if word[0].isdigit() or (word[0].isupper() and (at or normalise(word) in people))
    ]
    days = [quote[name] for quote in sentence.quotes for name in ("day", "due_on", "closed_on") if quote[name]]
    known = words(" ".join([premise, *(f"{day.day} {calendar.month_name[day.month]}" for day in days)]))
    own = _telling(text, language)
    return (
        bool(sentence.quotes and own)
        and set(words(" ".join(exact))) <= set(known)
        and len(own & _telling(premise, language)) >= MIN_SHARED_WORDS * len(own)
        and not (NEGATION.search(text) and not NEGATION.search(premise))
        and not _revives(sentence, language)
    )


def _revives(sentence: Cited, language: str) -> bool:
    """Whether all that it cites has ended, and it has no word of any ending."""
    own = _telling(sentence.text, language)
    for quote in sentence.quotes:
        before = _telling(f"{sentence.subject} {described(quote | {'status': None})}", language)
        if quote["status"] in (None, "standing", "open") or own & (_telling(outcome(quote), language) - before):
            return False
    return True


def _telling(text: str, language: str) -> set[str]:
    return {term for term in terms(text, language) if len(term) > 3 or not term.isascii()}


def has_nli(brain: BrainFolder) -> bool:
    """The default model knows only English, and would turn down most true sentences of any other language."""
    lint = brain.config.lint
    is_default = lint.nli_model == type(lint).model_fields["nli_model"].default
    return lint.nli_model != "none" and (brain.config.brain.language == "en" or not is_default)


def entailed(sentences: Sequence[Cited], brain: BrainFolder, progress: Progress) -> list[bool]:
    """Whether each follows from its quotes. Results are stored. Raises a `ModelError` if the model cannot be loaded."""
    files = ModelFiles.named(brain.config.lint.nli_model, brain.root, "run `brain config set lint.nli_model none`")
    store, recipe = (
        ResultStore(brain.cache / "verdicts.sqlite"),
        f"lead:{files.name}@{files.revision}:{CONVERSION_VERSION}",
    )
    by_key = {sentence.key: sentence for sentence in sentences}
    held = store.get(recipe, by_key)
    if due := [key for key in by_key if key not in held]:
        from brain_pipeline.models.nli import NliModel

        model = NliModel(files, progress)

        def judge(key: str) -> dict[str, bytes]:
            return {key: json.dumps(model.probabilities(by_key[key].premise, by_key[key].text)).encode()}

        progress.start("Checking leads", len(due))
        with store.kept_open():
            for found in fan_out(judge, due, Parallelism.THREADS):
                store.put(recipe, found)
                held |= found
                progress.advance()
    return [json.loads(held[sentence.key])[1] >= MIN_ENTAILMENT for sentence in sentences]
