"""The role that an English sentence gives a person in an organisation, as a label such as `vice chair`."""

import re

from brain_pipeline.extraction.role_words import ARTICLES, ROLE, ROLE_VERB, label_of
from brain_pipeline.schema.documents import Range

# Each is tied to the organisation by grammar. In "Ada (Quillon Works, chair)" she chairs the meeting, and not the firm.
_BEFORE_ORGANISATION = re.compile(
    rf"(?:{ROLE}(?: (?:of|at|for|with|on)|,| @)|\b({ROLE_VERB})(?: up)?)(?: the)? $", re.IGNORECASE
)
_AFTER_ORGANISATION = re.compile(
    rf"(?:['’]s)? {ARTICLES}{ROLE}|(?: [\w,]+){{0,4}}? as {ARTICLES}{ROLE}(?! (?:of|at)\b)"
    rf"|,?(?: is| was)? ({ROLE_VERB}) by\b",
    re.IGNORECASE,
)
_AFTER_PERSON = re.compile(rf"(?: as)? {ARTICLES}{ROLE}(?! (?:of|at)\b)", re.IGNORECASE)


def role_in(text: str, person: Range, organisation: Range) -> str | None:
    """The person may be named before the text or be a pronoun; then their range is empty."""
    is_person_first = person <= organisation
    found = _BEFORE_ORGANISATION.search(text, person[1] if is_person_first else 0, organisation[0])
    found = found or _AFTER_ORGANISATION.match(text, organisation[1], len(text) if is_person_first else person[0])
    found = found or (None if is_person_first else _AFTER_PERSON.match(text, person[1]))
    return label_of(found[found.lastindex or 0]) if found else None
