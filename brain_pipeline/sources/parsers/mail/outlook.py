"""Outlook's `.msg`, through python-oxmsg."""

from email.utils import parseaddr

from oxmsg import Message
from oxmsg.attachment import Attachment

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.sources.archive import GET_IT_AGAIN
from brain_pipeline.sources.decode import tidy
from brain_pipeline.sources.parsers.mail.model import Mail, display_name

# The ids of properties, from MS-OXPROPS.
_SENDER_NAME, _DELIVERY_TIME, _IN_REPLY_TO = 0x0C1A, 0x0E06, 0x1042
_RECIPIENT_TYPE, _DISPLAY_NAME, _RTF_BODY = 0x0C15, 0x3001, 0x1009
_CONTENT_ID = 0x3712
_FIELDS = {"To": 1, "Cc": 2}


def read_msg(data: bytes, warnings: list[str]) -> Mail:
    try:
        message = Message.load(data)
    except (OSError, ValueError, KeyError) as error:
        raise UnreadableSource(f"it is damaged, or no Outlook message ({error}). {GET_IT_AGAIN}") from error
    properties = message.properties
    name, address = parseaddr(message.sender or "")
    mail = Mail(
        sender=display_name(properties.str_prop_value(_SENDER_NAME) or name, address),
        address=address if "@" in address else "",
        recipients={
            field: [
                display_name(each.name, each.email_address)
                for each in message.recipients
                if (each.properties.int_prop_value(_RECIPIENT_TYPE) or 1) == number
            ]
            for field, number in _FIELDS.items()
        },
        subject=" ".join(tidy(message.subject).split()),
        sent_at=message.sent_date or properties.date_prop_value(_DELIVERY_TIME),
        answers_another=bool(properties.str_prop_value(_IN_REPLY_TO)),
        text=tidy(message.body or ""),
        html=message.html_body or "",
        is_encrypted=message.message_class.upper() == "IPM.NOTE.SMIME",
    )
    for attachment in message.attachments:
        name = attachment.file_name or attachment.properties.str_prop_value(_DISPLAY_NAME) or "an attachment"
        if attachment.file_bytes is None:
            warnings.append(f"{name} is an Outlook item inside it, and was left out. Save it as a file of its own.")
        elif not _is_shown_inline(attachment, mail.html):
            mail.files.append((name, attachment.file_bytes))
    if not (mail.text or mail.html) and properties.binary_prop_value(_RTF_BODY):
        warnings.append("its text is stored only as RTF, and was left out. Save it as .eml.")
    return mail


def _is_shown_inline(attachment: Attachment, html: str) -> bool:
    """Such a picture is mostly a logo."""
    content_id = attachment.properties.str_prop_value(_CONTENT_ID)
    return bool(content_id) and f"cid:{content_id}" in html
