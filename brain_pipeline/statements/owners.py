"""Who is to do a task, by the place that a name has in its sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import regex

from brain_pipeline.claims.outcomes import phrases
from brain_pipeline.core.names import fold
from brain_pipeline.extraction.lexicon import Lexicon, lexicon_for
from brain_pipeline.models.heads import load_head
from brain_pipeline.statements.groups import group_spans

EVERYDAY = 0.5
"""The rarity of the commonest few thousand English words, in the table that the salience head holds."""


class Name(NamedTuple):
    char_start: int
    char_end: int
    text: str
    node_id: str | None = None
    is_person: bool = True


# In the patterns, § stands for a person's name and ¤ for that of an organization, a group or an office.
_OTHERS = r"(?: ?\([^)]*\))?(?:(?:,? and|,| y| &| ?/| \+| (?:and/)?or)? ?[§¤])*"
_COMMITS = (
    r"(?:\w+ly |also |then |still |has |have |is |are )?"
    r"(?:(?:will|shall|can|should|must)(?! be \w+ed| have)|would(?! be)"
    r"|going to|volunteer\w*|agreed to|offer\w+|needs? to|plans?|planning|intends?|promised|committed|takes?|took"
    r"|working|happy to|on it|owns|to own|(?:was |were )?asked to|tasked|va a|se encarga\w*|\w{2,}r[áé])"
)
_ASSIGNED = phrases(
    r"(?:owner|assignee|responsible|responsable"
    r"|who(?=:)|assigned(?: to)?|(?:action(?: item)?|AI|todo) (?:for|on|to|by))"
    r"[:\s\[(]*(?P<name>[§¤])|(?-i:AI|ACTION|TODO) ?\(?(?P<name>§)"
    r"|(?:will|to) be \w+(?: up| out)? by (?:the )?(?P<name>[§¤])"
)
_SUBJECT = phrases(
    rf"(?P<name>[§¤]){_OTHERS}(?:'ll|,? {_COMMITS})"
    rf"|(?<=^|[:;,.(\]>\d–—-] *|\b(?:ask\w*|but|so|is for|agreed|and(?<!§ and)) )"
    rf"(?:the )?(?P<name>[§¤]){_OTHERS}(?: -)? to \w+"
    rf"|^(?P<name>§) ?(?:→|-+>)|\((?P<name>[§¤]){_OTHERS}\) (?:will|to) (?!be\b)"
    r"|(?P<name>[§¤])[,: -]+(?:please|(?:can|could|would|will) you|por favor|puedes)"
    r"|(?P<me>I(?:'ll|'m|'d| will| can| am| need| have to| should| plan)|let me|remind me|voy a|tengo que|me encargo)"
    rf"|(?P<he>s?he)(?:'ll| {_COMMITS})"
)
_OPENS = phrases(
    r"^\W*(?:(?:action(?: item)?|to-?do|task|(?-i:AI)|next steps?)\W+)?(?P<name>§)(?!'s)"
    rf"(?!{_OTHERS} (?:will|to) be \w+ed)"
)
_CLOSES = phrases(rf"(?:[(\[]|[-–—>:] )(?P<name>§){_OTHERS}(?:,[^)]*)?[)\].]*$")
_LABEL = regex.compile(r"[\[(][§¤][\])]|§\.?(?::| [-–—])")
_NOBODY_IN_PARTICULAR = phrases(r"(?:we|you|everyone|someone|anyone|all)(?:'ll| will| should| needs?| to)|let's|please")
_LIKE_A_NAME = regex.compile(
    r"(?<![\w@.#-])(?:@[\w/-]+|[\w.+-]+@[\w.-]*\w|\p{Lu}[\p{L}-]+|(?<=^\[)\w+(?=\]))(?!\w|\.\w)"
)
_NO_NAMES = frozenset("action ai ar todo task verdict decision next owner done update note due status will".split())


def owner_of(quote: str, names: Sequence[Name], speaker: Name | None, language: str) -> Name | None:
    """`names` are the people and organizations that the graph knows in the quote, with offsets into it."""
    names = _with_groups(quote, names)
    masked, at = _masked(quote, sorted([*names, *_unknown_names(quote, names, language)], key=lambda name: name[:2]))
    if found := _ASSIGNED.search(masked):
        return at[found.start("name")]
    speaker = speaker or (at[min(at)] if _LABEL.match(masked) else None)
    for found in _SUBJECT.finditer(masked):
        if found["me"] or found["he"]:
            before = [name for place, name in at.items() if place < found.start() and name.node_id and name.is_person]
            return before[-1] if found["he"] and before else speaker
        if _may_act(name := at[found.start("name")]):
            return name
    tags = [at[tag.start("name")] for pattern in (_CLOSES, _OPENS) if (tag := pattern.search(masked))]
    if _NOBODY_IN_PARTICULAR.search(masked):
        return next((name for name in tags if name.text.startswith("@")), None)
    return next((name for name in tags if name.node_id or "@" in name.text), speaker)


def _may_act(name: Name) -> bool:
    """Capitals that have no node are seldom someone's initials, and often a thing's: "the PR will land"."""
    is_someone = name.node_id or not name.is_person or "@" in name.text
    return bool(is_someone) or name.char_start == 0 or not name.text.split()[-1].isupper()


def _with_groups(quote: str, known: Sequence[Name]) -> list[Name]:
    """In "the Quillon staff", the group takes the place of the name that is a part of it. It has no node."""
    names = list(known)
    for start, end in group_spans(quote):
        met = [name for name in names if name.char_start < end and name.char_end > start]
        names_its_people = quote[end : end + 2] == " (" and quote[end + 2 : end + 3].isupper()
        if not (names_its_people or any(name.char_end >= end or name.is_person for name in met)):
            names = [*(name for name in names if name not in met), Name(start, end, quote[start:end], is_person=False)]
    return names


def _unknown_names(quote: str, known: Sequence[Name], language: str) -> list[Name]:
    """Handles and capitalised words that have no node, such as a first name that nobody has in full."""
    lexicon, found = lexicon_for(language), list[Name]()
    for word in _LIKE_A_NAME.finditer(quote):
        (start, end), folded = word.span(), fold(word[0])
        is_ordinary = folded in _NO_NAMES or (_is_everyday(folded, lexicon) and folded not in lexicon.given_names)
        if is_ordinary or any(name.char_start < end and name.char_end > start for name in known):
            continue
        if found and quote[found[-1].char_end : start] == " ":
            start = found.pop().char_start
        found.append(Name(start, end, quote[start:end]))
    return found


def _is_everyday(word: str, lexicon: Lexicon) -> bool:
    """ "Happy to help" and "Discussion to continue" name nobody."""
    rarity: dict[str, float] = load_head("salience").settings["rarity"]
    return lexicon.is_ordinary(word) or min(rarity.get(word, 1), rarity.get(word.removesuffix("s"), 1)) <= EVERYDAY


def _masked(quote: str, names: Sequence[Name]) -> tuple[str, dict[int, Name]]:
    """The quote with one sign for each name, and the names by the place of their sign."""
    masked, at, end = "", {}, 0
    quote = quote.replace("§", " ").replace("¤", " ")
    for name in names:
        if name.char_start >= end:
            masked += quote[end : name.char_start].removesuffix("@")
            at[len(masked)], end = name, name.char_end
            masked += "§" if name.is_person else "¤"
    return masked + quote[end:], at
