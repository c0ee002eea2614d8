"""The role that an English sentence gives a person in an organisation, as a label such as `vice chair`."""

import re

from brain_pipeline.schema.documents import Range

_HELD_BY_ONE = """chair president ceo cto cfo coo ciso treasurer secretary head leader captain mayor principal
    dean rector chancellor bursar convener"""
_HELD_BY_ANY = """director manager lead officer editor engineer developer designer architect analyst researcher
    scientist economist professor lecturer teacher coach counsel lawyer accountant consultant coordinator maintainer
    representative liaison trustee partner spokesperson nurse doctor assistant intern volunteer member executive"""
_SPELLINGS = {
    **dict.fromkeys(("chairman", "chairwoman", "chairperson", "chairs", "chaired", "chairing"), "chair"),
    **dict.fromkeys(("co-chairs", "co-chaired", "cochair", "co chair"), "co-chair"),
    **dict.fromkeys(("chief executive", "chief executive officer"), "ceo"),
    **dict.fromkeys(("spokesman", "spokeswoman"), "spokesperson"),
    **dict.fromkeys(("heads", "headed"), "head"),
    **dict.fromkeys(("leads", "led"), "lead"),
    "chief technology officer": "cto",
    "chief financial officer": "cfo",
    "convenor": "convener",
}
ONE_HOLDER = frozenset(
    [*_HELD_BY_ONE.split(), "executive director", "managing director", "general manager", "head coach"]
)
"""The roles that an organisation gives to one person at a time. A co-chair or a vice president is none of them."""

_VERB = r"(?:co-)?chair(?:s|ed|ing)|heads|headed|leads|led"
_NOUNS = {*_HELD_BY_ONE.split(), *_HELD_BY_ANY.split(), *_SPELLINGS}
_NOUN = "|".join(
    sorted((noun for noun in _NOUNS if not re.fullmatch(_VERB, noun)), key=lambda noun: (-len(noun), noun))
)
_QUALIFIER = """co vice deputy assistant associate senior chief executive managing general head lead principal
    technical product project release community software security research finance financial operating voting board"""
_ROLE = rf"\b((?:(?:{'|'.join(_QUALIFIER.split())})[ -]){{0,2}}(?:{_NOUN}))\b"
_NEW = r"(?:(?:the|an?|its|their|our|new|next|acting|interim|former|outgoing) )*"

# Each is tied to the organisation by grammar. In "Ada (Quillon Works, chair)" she chairs the meeting, and not the firm.
_BEFORE_ORGANISATION = re.compile(
    rf"(?:{_ROLE}(?: (?:of|at|for|with|on)|,| @)|\b({_VERB})(?: up)?)(?: the)? $", re.IGNORECASE
)
_AFTER_ORGANISATION = re.compile(
    rf"(?:['’]s)? {_NEW}{_ROLE}|(?: [\w,]+){{0,4}}? as {_NEW}{_ROLE}(?! (?:of|at)\b)|,?(?: is| was)? ({_VERB}) by\b",
    re.IGNORECASE,
)
_AFTER_PERSON = re.compile(rf"(?: as)? {_NEW}{_ROLE}(?! (?:of|at)\b)", re.IGNORECASE)


def role_in(text: str, person: Range, organisation: Range) -> str | None:
    """The person may be named before the text or be a pronoun; then their range is empty."""
    is_person_first = person <= organisation
    found = _BEFORE_ORGANISATION.search(text, person[1] if is_person_first else 0, organisation[0])
    found = found or _AFTER_ORGANISATION.match(text, organisation[1], len(text) if is_person_first else person[0])
    found = found or (None if is_person_first else _AFTER_PERSON.match(text, person[1]))
    if not found:
        return None
    words = found[found.lastindex or 0].lower()
    qualifier, gap, noun = re.split(r"([ -])(?=\w+$)", words) if re.search("[ -]", words) else ("", "", words)
    return _SPELLINGS.get(words) or qualifier + ("-" if qualifier == "co" else gap and " ") + _SPELLINGS.get(noun, noun)
