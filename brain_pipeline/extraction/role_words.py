"""The English words for roles, and the label that each spelling has, such as `vice chair`."""

import re

_HELD_BY_ONE = """chair president ceo cto cfo coo ciso treasurer secretary head leader captain mayor principal
    dean rector chancellor bursar convener"""
_HELD_BY_ANY = """director manager lead officer editor engineer developer designer architect analyst researcher
    scientist economist professor lecturer teacher coach counsel lawyer accountant consultant coordinator maintainer
    representative liaison trustee partner spokesperson nurse doctor assistant intern volunteer member executive
    rep delegate"""
_SPELLINGS = {
    **dict.fromkeys(("chairman", "chairwoman", "chairperson", "chairs", "chaired", "chairing"), "chair"),
    **dict.fromkeys(("co-chairs", "co-chaired", "cochair", "co chair"), "co-chair"),
    **dict.fromkeys(("chief executive", "chief executive officer"), "ceo"),
    **dict.fromkeys(("spokesman", "spokeswoman"), "spokesperson"),
    **dict.fromkeys(("heads", "headed"), "head"),
    **dict.fromkeys(("leads", "led"), "lead"),
    "chief technology officer": "cto",
    "chief financial officer": "cfo",
    "rep": "representative",
    "convenor": "convener",
}
ONE_HOLDER = frozenset(
    [*_HELD_BY_ONE.split(), "executive director", "managing director", "general manager", "head coach", "vice chair"]
)
"""The roles that an organisation gives to one person at a time. A co-chair or a vice president is none of them."""

ROLE_VERB = r"(?:co-)?chair(?:s|ed|ing)|heads|headed|leads|led"
_NOUNS = {*_HELD_BY_ONE.split(), *_HELD_BY_ANY.split(), *_SPELLINGS}
_NOUN = "|".join(
    sorted((noun for noun in _NOUNS if not re.fullmatch(ROLE_VERB, noun)), key=lambda noun: (-len(noun), noun))
)
_QUALIFIER = """co vice deputy assistant associate senior chief executive managing general head lead principal
    technical product project release community software security research finance financial operating voting board"""
ROLE = rf"\b((?:(?:{'|'.join(_QUALIFIER.split())})[ -]){{0,2}}(?:{_NOUN}))\b"
ARTICLES = r"(?:(?:the|an?|its|their|our|new|next|acting|interim|former|outgoing) )*"


def label_of(role: str) -> str:
    words = role.lower()
    qualifier, gap, noun = re.split(r"([ -])(?=\w+$)", words) if re.search("[ -]", words) else ("", "", words)
    return _SPELLINGS.get(words) or qualifier + ("-" if qualifier == "co" else gap and " ") + _SPELLINGS.get(noun, noun)
