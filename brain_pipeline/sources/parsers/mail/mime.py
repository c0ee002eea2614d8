"""Internet mail, through the standard library. Its older interface is used, which is several times faster."""

import email
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from email.errors import HeaderParseError
from email.header import Header, decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.sources.decode import decode, tidy
from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.mail.model import Mail, display_name, name_in

# A line of a body may begin with "From " too, where the program that wrote the mailbox did not escape it.
_SEPARATOR = re.compile(rb"^From [^\n]{0,300}\d\d:\d\d[^\n]{0,40}\n(?=[!-9;-~]+:)", re.MULTILINE)
_ESCAPED = re.compile(rb"^>(>*From )", re.MULTILINE)
_ID = re.compile(r"<[^<>\s]+>")
_DISCARDED = re.compile(r"(?:^|,)\s*(?:Spam|Trash)\s*(?:,|$)")
_EXPUNGED = re.compile(r"\w{3}[89a-fA-F]")
"""Thunderbird's status of a deleted mail, until the folder is compacted."""
_WIDER = {"us-ascii": "utf-8", "iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949"}
"""Mail programs name a charset and write in a wider one."""
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")


def split_mailbox(data: bytes) -> Iterator[bytes]:
    """Whatever stands before the first separator is given too, so that nothing is passed over unseen."""
    start = 0
    for found in _SEPARATOR.finditer(data):
        if data[start : found.start()].strip():
            yield _ESCAPED.sub(rb"\1", data[start : found.start()])
        start = found.end()
    if data[start:].strip():
        yield _ESCAPED.sub(rb"\1", data[start:])


def read_mime(data: bytes, file: SourceFile, warnings: list[str]) -> Mail:
    message = email.message_from_bytes(data.lstrip())
    if not any(name in message for name in ("From", "Date", "Subject", "To")):
        raise UnreadableSource("it has no sender, date or subject, so it is no mail. Save it again.")
    return _Reader(file, warnings).mail(message)


class _Reader:
    def __init__(self, file: SourceFile, warnings: list[str]) -> None:
        self._file, self._warnings = file, warnings

    def mail(self, message: Message) -> Mail:
        sender, address = next(iter(self._people(message, "From")), ("", ""))
        answered = f"{message.get('References', '')} {message.get('In-Reply-To', '')}"
        mail = Mail(
            sender=sender,
            address=address,
            recipients={field: [name for name, _ in self._people(message, field)] for field in ("To", "Cc")},
            subject=self._words(message.get("Subject", "")),
            sent_at=_sent_at(message),
            message_id=str(message.get("Message-ID", "")).strip(),
            answers_another="In-Reply-To" in message or "References" in message,
            thread=list(dict.fromkeys(_ID.findall(answered)[::-1])),
            is_discarded=bool(
                _DISCARDED.search(str(message.get("X-Gmail-Labels", "")))
                or _EXPUNGED.fullmatch(str(message.get("X-Mozilla-Status", "")))
            ),
        )
        self._add(message, mail)
        return mail

    def _add(self, part: Message, mail: Mail) -> None:
        kind, name = part.get_content_type(), self._words(part.get_filename() or "")
        is_attached = part.get_content_disposition() == "attachment"
        if kind in _ENCRYPTED:
            mail.is_encrypted = True
        elif part.is_multipart():
            for inner in part.get_payload():
                assert isinstance(inner, Message)
                if kind == "message/rfc822":
                    mail.enclosed.append(self.mail(inner))
                else:
                    self._add(inner, mail)
        elif kind == "text/html" and not (name or is_attached):
            mail.html += self._text(part)
        elif (kind == "text/plain" or kind.startswith("multipart/")) and not (name or is_attached):
            mail.text += f"\n\n{self._text(part)}"
        # A picture that the text shows in its place is mostly a logo.
        elif name and "signature" not in kind and (is_attached or not kind.startswith("image/")):
            mail.files.append((name, _payload(part)))

    def _text(self, part: Message) -> str:
        text = self._decoded(_payload(part), part.get_content_charset())
        if str(part.get_param("format")).lower() == "flowed":
            joint = "" if str(part.get_param("delsp")).lower() == "yes" else " "
            text = re.sub(r"^((?!>|-- $).*) \n(?=[^>\n])", rf"\1{joint}", text, flags=re.MULTILINE)
        return text

    def _people(self, message: Message, field: str) -> list[tuple[str, str]]:
        """Names are decoded after the list is split, as a decoded one may hold a comma."""
        values = [self._words(each) if isinstance(each, Header) else each for each in message.get_all(field, [])]
        listed = getaddresses([" ".join(value.split()) for value in values])
        if len(values) == 1 and not all("@" in address for _, address in listed):  # A bare name, or an unquoted comma.
            return [(name_in(self._words(each)), "") for each in values[0].split(";") if each.strip(": ")]
        return [(display_name(self._words(name), address), address) for name, address in listed]

    def _words(self, header: str | Header) -> str:
        try:
            parts = decode_header(header)
        except HeaderParseError:
            parts = [(str(header), None)]
        words = (part if isinstance(part, str) else self._decoded(part, charset) for part, charset in parts)
        return " ".join("".join(words).split())

    def _decoded(self, data: bytes, charset: str | None) -> str:
        """In the charset that it declares."""
        try:
            return tidy(data.decode(_WIDER.get(charset or "us-ascii", charset or "")))
        except (LookupError, ValueError):
            return decode(data, self._file.language, self._warnings, self._file.settings.encoding)


def _payload(part: Message) -> bytes:
    data = part.get_payload(decode=True)
    return data if isinstance(data, bytes) else b""


def _sent_at(message: Message) -> datetime | None:
    """Without a date of its own, the time at which a server received it."""
    for written in (message.get("Date", ""), str(message.get("Received", "")).rpartition(";")[2]):
        for read in (parsedate_to_datetime, datetime.fromisoformat):
            with suppress(ValueError, OverflowError):
                return read(str(written).strip())
    return None
