"""A mail, whichever format it was stored in."""

import re
from dataclasses import dataclass, field
from datetime import datetime

_SUFFIX = re.compile(r"(?:Inc|Ltd|Co|Corp|Jr|Sr|Esq)\.?")


@dataclass
class Mail:
    sender: str = ""
    """A name, or else the address."""
    address: str = ""
    recipients: dict[str, list[str]] = field(default_factory=dict)
    """Names, under `To` and `Cc`."""
    subject: str = ""
    sent_at: datetime | None = None
    message_id: str = ""
    answers_another: bool = False
    thread: list[str] = field(default_factory=list)
    """The ids of the mail that it answers, of the one that this answers, and so on."""
    text: str = ""
    html: str = ""
    files: list[tuple[str, bytes]] = field(default_factory=list)
    enclosed: list["Mail"] = field(default_factory=list)
    """Mail that was forwarded as an attachment."""
    is_encrypted: bool = False
    is_discarded: bool = False
    """Deleted or spam, and still in the mailbox."""


def display_name(name: str, address: str = "") -> str:
    """Directories write `Brennick, Ada`, and mailing lists add themselves after `via`."""
    name = " ".join(name.split()).strip("\"' ")
    name = name.partition("' via ")[0]
    family, comma, given = name.partition(", ")
    if comma and family.istitle() and given.istitle() and not _SUFFIX.fullmatch(given) and len(name.split()) <= 3:
        return f"{given} {family}"
    return name or address


def name_in(header: str) -> str:
    """Of one sender, as a mail program shows it: `Ada Brennick <ada@example.org>`."""
    name, *rest = re.split(r"<|\[mailto:", header, maxsplit=1)
    return display_name(name, re.split(r"[<>\]]", "".join(rest))[0])
