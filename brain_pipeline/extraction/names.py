"""The names in a chunk by rule, each with how far it can be trusted, and their union with a model's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from brain_pipeline.core.names import fold
from brain_pipeline.domains.spec import Domain
from brain_pipeline.extraction.kinds import UNKNOWN, Guess, guess_kind
from brain_pipeline.extraction.lexicon import Lexicon
from brain_pipeline.extraction.phrases import MASK, Phrase, ends_in_a_date, find_phrases, words_of
from brain_pipeline.schema.documents import Chunk, Document, Range, Span
from brain_pipeline.schema.facts import ASSERTED, NodeFact, Standing

# A list or table with more entries than this in one chunk is an inventory, and its entries need a second source.
LONG_LIST_ITEMS = 15
CONFIDENCE = {Standing.NAME: 0.8, Standing.LIKELY: 0.6, Standing.POSSIBLE: 0.5}

_LOWER_CASE_WORD = re.compile(r"(?<![\w'’])[a-zà-ÿ]{2,}")
_ACRONYM = re.compile(r" ?\( ?([A-Z][A-Z&.]{1,8}) ?\)")
# The model reads each sign as a word, and often stops at the first.
_REST_OF_A_NAME = re.compile(
    r"(?<=\b[OD])['’][A-Z]\w+"  # O'Neall
    r"|\.js\b|(?:\+\+?|#)(?![^\s.,;:)])"  # Node.js, C++
    r"|(?<= St)\. [A-Z]\w+|(?<=\.[A-Z])\.|,? [JS]r\b\.?"  # St. Clair, U.S., Jr.
    r"|(?<=[a-z])-[A-Z][a-z]+\b(?! [A-Z])"  # Diamond-Reivich
)
_JOINING_SIGN = re.compile(r" & |/|(?<=\w)\+(?=\w)")
_BEGUN_EARLIER = re.compile(r"(?<=\b[OD]['’])|(?<=[A-Z]{2}-)")
_WITH = re.compile(r" (?:with|con|avec|mit) ")
_GERMAN_ARTICLE = re.compile(r"\b(?:d(?:e[mnrs]|ie|as)|eine?[mnrs]?) $", re.IGNORECASE)
_CAPITALISES_NOUNS = ("de", "lb")


def rule_names(chunk: Chunk, text: str, domain: Domain, language: str, lexicon: Lexicon) -> Iterator[NodeFact]:
    """`text` is the chunk's readable text."""
    lower_case = set(_LOWER_CASE_WORD.findall(text))
    for phrase in find_phrases(chunk, text, lexicon):
        is_a_noun = language in _CAPITALISES_NOUNS and bool(
            _GERMAN_ARTICLE.search(text, max(0, phrase.start - 8), phrase.start)
        )
        if is_a_noun and len(phrase.words) > 2 and phrase.words[1].text == "von":
            phrase, is_a_noun = phrase._replace(words=phrase.words[2:]), False  # "das Fahrrad von Jörg Kühnert"
        words, sentence = [word.folded for word in phrase.words], phrase.sentence
        is_everyday = is_no_name(words, lexicon) and not phrase.honoured
        if is_everyday and not _ACRONYM.fullmatch(f"({text[phrase.start : phrase.end]})"):
            continue
        if _is_several(text[phrase.start : phrase.end], sentence, lexicon):
            continue
        before, after = text[sentence.char_start : phrase.start], text[phrase.end : sentence.char_end]
        guess = Guess("person", 0.9) if phrase.honoured else guess_kind(words, before, after, lexicon)
        if is_everyday:
            standing, guess = Standing.POSSIBLE, UNKNOWN  # "WHO" counts only if a source says what it stands for.
        elif len(words) > 1 and is_a_noun and guess.confidence < 0.5:
            standing, guess = Standing.LIKELY, UNKNOWN
        elif len(words) > 1:
            standing, guess = _weigh_several_words(phrase, guess, lower_case)
        elif words[0] in lower_case and words[0] not in lexicon.places:
            continue
        else:
            standing = _standing_of_one_word(phrase, guess, language)
        if node_type := domain.type_of(guess.kind):
            name, span = chunk.text[phrase.start : phrase.end], (phrase.start, phrase.end)
            standing = limit_standing(standing, chunk, sentence, is_typed=guess.confidence >= 0.3)
            yield NodeFact(
                name,
                node_type,
                span,
                confidence=CONFIDENCE[standing],
                type_confidence=guess.confidence,
                standing=standing,
            )


def names_in_title(document: Document, domain: Domain, lexicon: Lexicon) -> list[NodeFact]:
    """Whom a title such as "Call with Ada Brennick" names. Its text may never name her again."""
    if not (found := _WITH.search(document.title)):
        return []
    text = document.title[found.start() :]
    title = Chunk("", "", text, "", [Span("heading", 0, len(text))], [])
    names = rule_names(title, text, domain, document.language, lexicon)
    return [replace(name, span=None) for name in names if name.standing == Standing.NAME and " " in name.name]


def is_no_name(words: Sequence[str], lexicon: Lexicon) -> bool:
    """Whether capitalised words are only a date, a nationality, a letter or an everyday word."""
    if " ".join(words) in lexicon.places:
        return False
    if len(words) == 1:
        word = words[0].rstrip(".")
        is_numeral = not word.strip("ivx") or not any(map(str.isalpha, word[1:]))
        is_everyday = lexicon.is_ordinary(word) and word not in lexicon.given_names
        if (is_numeral and not word.endswith(("+", "#"))) or is_everyday or word in lexicon.honorifics:
            return True
    parts = [part for word in words for part in word.split("-") if part]
    fillers = ("north", "south", "east", "west", "new", "native", "born", "language", "speaking", "based")
    is_nationality = all(part in fillers or {part, part.removesuffix("s")} & lexicon.demonyms for part in parts)
    is_date = all(part in lexicon.calendar or part in lexicon.function_words for part in parts)
    return is_nationality or is_date or " ".join(words) in lexicon.demonyms


def limit_standing(standing: Standing, chunk: Chunk, sentence: Span, *, is_typed: bool) -> Standing:
    """Headings, tables and bare list entries are capitalised by habit, so a phrase there proves less."""
    if standing == Standing.POSSIBLE or sentence.kind == "prose":
        return standing
    if sentence.kind == "heading":
        is_sentence_case = _LOWER_CASE_WORD.search(chunk.text, sentence.char_start, sentence.char_end)
        return standing if is_typed and is_sentence_case else Standing.POSSIBLE
    is_short = sum(other.kind == sentence.kind for other in chunk.sentences) <= LONG_LIST_ITEMS
    if (is_typed and is_short) or (sentence.kind == "item" and not _is_bare(chunk, sentence)):
        return standing
    return Standing.LIKELY if is_typed else Standing.POSSIBLE


def reconcile(
    by_rule: list[NodeFact], by_model: list[NodeFact], chunk: Chunk, text: str, domain: Domain, lexicon: Lexicon
) -> tuple[list[NodeFact], list[NodeFact]]:
    """What stays of each list. A model draws a name's edges better, but a name of several words is not lost to it."""
    model = [name for found in by_model if (name := _checked(found, chunk, text, lexicon))]
    rules = []
    for name in by_rule:
        rivals = [other for other in model if overlap(name.span, other.span)]
        if not rivals:
            # The model saw these words and passed them over, which counts against the rules' guess.
            standing = name.standing if " " in name.name else Standing.POSSIBLE
            rules.append(replace(_unless_weak(name, domain), standing=standing))
        elif any(other.span == name.span for other in rivals):
            if name.standing == Standing.NAME:
                rules.append(name)
        elif " " in name.name and all(_is_fragment(other, name) for other in rivals):
            model = [other for other in model if other not in rivals]
            rules.append(name if any(other.type == name.type for other in rivals) else _unless_weak(name, domain))
    return rules, model


def _unless_weak(name: NodeFact, domain: Domain) -> NodeFact:
    fallback = domain.type_of(UNKNOWN.kind)
    is_weak = name.type_confidence < 0.5
    return replace(name, type=fallback, type_confidence=UNKNOWN.confidence) if is_weak and fallback else name


def note_acronyms(names: Sequence[NodeFact], text: str) -> None:
    """In "World Health Organization (WHO)", the letters become an alias of the name."""
    for name in names:
        if name.span and " " in name.name and (found := _ACRONYM.match(text, name.span[1])):
            initials = iter(word[0].upper() for word in re.findall(r"\w+", name.name))
            if all(letter in initials for letter in found[1] if letter.isalpha()):
                name.aliases = [*name.aliases, found[1]]


def overlap(one: Range | None, other: Range | None) -> bool:
    return bool(one and other and one[0] < other[1] and other[0] < one[1])


def _is_several(written: str, sentence: Span, lexicon: Lexicon) -> bool:
    """Notes join names with signs: "Nora & Ivo", "IBM/Red Hat". Linking finds each that the corpus knows."""
    if sentence.kind == "prose" or not (signs := _JOINING_SIGN.findall(written)):
        return False
    parts = written.split(" & ")
    return signs != [" & "] or any(
        not part.istitle() or " " in part or fold(part) in lexicon.given_names for part in parts
    )


def _is_fragment(part: NodeFact, whole: NodeFact) -> bool:
    return part.type_confidence < ASSERTED and " " not in part.name and " of " not in whole.name


def _weigh_several_words(phrase: Phrase, guess: Guess, lower_case: set[str]) -> tuple[Standing, Guess]:
    """They are a name, unless their capitals have another cause. A guess from their look alone is checked here."""
    if guess.confidence >= 0.5:
        return Standing.NAME, guess
    if any(word.folded in lower_case or word.text[1:3].isupper() or _is_camel(word.text) for word in phrase.words):
        guess = UNKNOWN
    is_shouted = all(word.text.isupper() for word in phrase.words)
    is_label = phrase.opens_sentence and phrase.sentence.kind == "item" and guess == UNKNOWN
    return Standing.LIKELY if is_shouted or is_label else Standing.NAME, guess


def _is_camel(word: str) -> bool:
    return bool(re.search(r"[a-z][A-Z]", word)) and not word.startswith(("Mc", "Mac", "De", "Di", "La", "Le"))


def _standing_of_one_word(phrase: Phrase, guess: Guess, language: str) -> Standing:
    if guess.confidence >= 0.6:
        return Standing.NAME
    if (phrase.opens_sentence or language in _CAPITALISES_NOUNS) and guess == UNKNOWN:
        return Standing.POSSIBLE
    return Standing.LIKELY


def _is_bare(chunk: Chunk, sentence: Span) -> bool:
    """Whether a list entry is a label and no sentence."""
    return len(_LOWER_CASE_WORD.findall(chunk.text, sentence.char_start, sentence.char_end)) < 2


def _checked(name: NodeFact, chunk: Chunk, text: str, lexicon: Lexicon) -> NodeFact | None:
    """Hold a model's guess to what the rules know. What it asserts outright was checked when it was stored."""
    if name.type_confidence >= ASSERTED or not name.span:
        return name
    words = words_of(text, *name.span)
    if capitalised := [at for at, word in enumerate(words) if not word.text.islower() and word.text[0].isalnum()]:
        words = words[capitalised[0] : capitalised[-1] + 1]
    words = words[:-1] if ends_in_a_date(words, text, lexicon) else words
    if not words or is_no_name([word.folded for word in words], lexicon):
        return None
    rest = _REST_OF_A_NAME.match(text, words[-1].end)
    span = (words[0].start, rest.end() if rest else words[-1].end)
    written, sentence = text[slice(*span)], chunk.sentence_at(span[0])
    is_scrap = len(written) <= (3 if written.islower() else 2) and written.isascii() and not written.isupper()
    is_torn = written.count('"') % 2 or written.count("(") != written.count(")") or words[-1].end > sentence.char_end
    is_torn |= bool(_BEGUN_EARLIER.match(text, span[0])) and sentence.kind != "prose"
    if MASK in written or is_scrap or is_torn or _is_several(written, sentence, lexicon):
        return None
    standing = limit_standing(Standing(name.standing), chunk, sentence, is_typed=name.type_confidence >= 0.9)
    return replace(name, name=written, span=span, standing=standing)
