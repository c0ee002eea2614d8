"""Mail: senders, times, attachments, and what replies quote."""

import struct
from datetime import date
from email.message import EmailMessage
from html import escape

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.sources.parsers import Parsers, SourceFile
from brain_pipeline.sources.pictures import Ocr
from tests.sources.samples import chunks, docx, paragraph, parse, texts

ADA = "Ada Brennick <ada@example.org>"


def mail(body, subject="Slates", sender=ADA, when="Tue, 3 Mar 2026 10:00:00 +0000", files=None, html=None, **headers):
    letter = EmailMessage()
    for name, value in {"From": sender, "Subject": subject, "Date": when, **headers}.items():
        letter[name.replace("_", "-")] = value
    if body is not None:
        letter.set_content(body)
    if html:
        (letter.add_alternative if body else letter.set_content)(html, subtype="html")
    for name, data in (files or {}).items():
        letter.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    return letter.as_bytes()


def mailbox(*letters):
    return b"".join(b"From ada@example.org Tue Mar  3 10:00:00 2026\n" + letter + b"\n" for letter in letters)


def test_a_mail_has_its_sender_recipients_and_local_time():
    letter = mail(
        "Due Friday.", "Toit déjà", '"Müller, Jörg" <j@x.org>', "3 Mar 2026 23:30 -0500", To=f"{ADA}, b@x.org"
    )
    parsed = parse("a.eml", letter, timezone="Europe/Berlin")
    assert (parsed.title, parsed.stated_on) == ("Toit déjà", date(2026, 3, 4))
    assert chunks(parsed) == [("2026-03-04 05:30", "Jörg Müller: Due Friday.\n\nTo: Ada Brennick, b@x.org")]


@pytest.mark.parametrize(
    ("declared", "encoding", "words"),
    [("iso-8859-1", "cp1252", "“Muñoz”"), ("iso-2022-jp", "iso-2022-jp", "山田"), ("x-odd", "utf-8", "Łódź")],
)
def test_the_declared_charset_holds(declared, encoding, words):
    letter = f"From: Ada <a@x.org>\r\nContent-Type: text/plain; charset={declared}\r\n\r\n{words}\r\n"
    assert texts(parse("a.eml", letter.encode(encoding))) == [f"Ada: {words}"]


@pytest.mark.parametrize(
    "body",
    [
        "Yes.\n\nOn Mon, 2 Mar 2026 at 09:00, Tom Hale <t@x.org> wrote:\n\n> Old words.\n>> Older.",
        "Yes.\n\nOn Mon, 2 Mar 2026 at 09:00, Tom Hale <\nt@x.org> wrote:\n> Old words.",
        "Am 02.03.2026 um 09:00 schrieb Tom Hale:\n> Old words.\n\nYes.",
        "Yes.\n> On 2 Mar 2026, at 09:00, Tom wrote:\n>\n> Old words.",
        "Yes.\n\nOn 2 Mar 2026, at 09:00, Tom wrote:\n\nOld words.",
        "Yes.\n\n-----Original Message-----\nFrom: Tom\nSent: 2 March 2026 09:00\nSubject: Slates\n\nOld words.",
        "Yes.\n\nDate: 2 Mar 2026 09:00\nSubject: Slates\nFrom: t@x.org\n\nOld words.",
        "Yes.\n________________\nVon: Tom <t@x.org>\nGesendet: 2. März 2026 09:00\nAn: Ada\n\nOld words.",
    ],
)
def test_what_a_reply_quotes_is_dropped(body):
    assert texts(parse("a.eml", mail(body, "Re: Slates"))) == ["Ada Brennick: Yes."]


@pytest.mark.parametrize(
    ("subject", "body"),
    [("Verse", "As Blake wrote:\n\n> Tyger Tyger"), ("Re: Trip", "From: Leeds\nTo: York\nDate: 4 March 2026\nSeat: 4")],
)
def test_what_only_looks_like_a_quoted_mail_stays(subject, body):
    assert texts(parse("a.eml", mail(body, subject))) == [f"Ada Brennick: {body}"]


def test_html_is_read_where_it_is_alone_or_has_struck_words():
    quote = "<div>On 2 Mar 2026, Tom wrote:</div><blockquote><p>Old words.</p></blockquote>"
    (block,) = parse("a.eml", mail(None, "Re: x", html=f'<p>See <a href="https://x.org/7">this</a>.</p>{quote}')).blocks
    assert block.text == "Ada Brennick: See this." and "https://x.org/7" in [mark.target for mark in block.marks]
    assert texts(parse("a.eml", mail("Pay 9 12.", html="<p>Pay <s>9</s> 12.</p>"))) == ["Ada Brennick: Pay 12."]


FORWARD = (
    "See below.\n\n---------- Forwarded message ---------\nFrom: Tom Hale <t@x.org>\nDate: Mon, 2 Mar 2026 at 09:00\n"
)
FORWARD += "Subject: Slates\n\nThey cost 410."


def test_a_forwarded_mail_keeps_its_own_sender_and_day():
    parsed = parse("a.eml", mail(FORWARD, "Fwd: Slates", In_Reply_To="<1@x>"))
    assert [(b.text, b.day.day) for b in parsed.blocks] == [
        ("Ada Brennick: See below.", 3),
        ("Tom Hale: They cost 410.", 2),
    ]


def test_attachments_are_read_and_a_broken_one_costs_nothing_else():
    files = {"quote.docx": docx(paragraph("Slates cost 410.")), "cut.pdf": b"%PDF-1.4", "tune.mp3": b"\0"}
    parsed = parse("a.eml", mail("Attached.", files=files))
    assert chunks(parsed) == [
        ("2026-03-03 10:00", "Ada Brennick: Attached.\n\n[attached: quote.docx, cut.pdf, tune.mp3]"),
        ("quote.docx", "Slates cost 410."),
    ]
    assert [warning.partition(":")[0] for warning in parsed.warnings] == ["its attachment cut.pdf was not read"]


def test_with_ocr_an_attached_photo_is_asked_for():
    file = SourceFile("a.eml", mail("Receipt.", files={"till.jpg": b"photo"}), "en", ocr=Ocr())
    Parsers().for_path(file.path).parse(file)
    assert [picture.data for picture in file.ocr.wanted] == [b"photo"]


def test_a_mailbox_says_each_thing_once():
    first = mail("They cost 410.", sender="Tom Hale <t@x.org>", when="2 Mar 2026 09:00 +0000", Message_ID="<1@x>")
    letters = [mail(FORWARD, "Fwd: Slates"), first, first, mail("Buy now", X_Gmail_Labels="Spam"), b"X-Only: this\n"]
    parsed = parse("Inbox.mbox/mbox", mailbox(*letters))
    assert chunks(parsed) == [
        ("Fwd: Slates, 2026-03-03 10:00", "Fwd: Slates\n\nAda Brennick: See below."),
        ("Slates, 2026-03-02 09:00", "Slates\n\nTom Hale: They cost 410."),
    ]
    assert "message 5 was left out" in parsed.warnings[0] and "deleted or spam" in parsed.warnings[1]


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("a.eml", "Just some words.", "no mail"),
        ("a.mbox", "Just some words.", "no mail"),
        ("a.eml", "From: a@x.org\nContent-Type: application/pkcs7-mime\n\nMIAG", "encrypted"),
        ("a.msg", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + b"\0" * 2000, "damaged"),
    ],
)
def test_what_cannot_be_read_is_named(path, content, cause):
    with pytest.raises(UnreadableSource, match=cause):
        parse(path, content)


def outlook_message(strings, sent_at):
    """A compound file with one stream for each property. At 4,096 bytes a stream needs no table of small sectors."""
    table = b"".join(struct.pack("<HHIQ", 0x1F, key, 6, 4096) for key in strings)
    table += struct.pack("<HHIQ", 0x40, 0x39, 6, (sent_at + 11_644_473_600) * 10**7)
    streams = {f"__substg1.0_{key:04X}001F": text.ljust(2048).encode("utf-16-le") for key, text in strings.items()}
    streams["__properties_version1.0"] = (bytes(32) + table).ljust(4096, b"\0")
    free, end = 0xFFFFFFFF, 0xFFFFFFFE

    def entry(name, kind, right, child, start, size):
        fields = (name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, free, right, child, start, size)
        return struct.pack("<64sHBBIII36xIQ", *fields)

    folder = entry("Root Entry", 5, free, 1, end, 0)
    for number, name in enumerate(streams, start=1):
        folder += entry(name, 2, number + 1 if number < len(streams) else free, free, number + 1, 4096)
    sectors = struct.pack("<1024I", 0xFFFFFFFD, *[end] * (len(streams) + 1), *[free] * (1022 - len(streams)))
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H6x4I", 0x3E, 4, 0xFFFE, 12, 6, 1, 1, 1, 0)
    header += struct.pack("<114I", 4096, end, 0, end, 0, 0, *[free] * 108)
    return b"".join(part.ljust(4096, b"\0") for part in (header, sectors, folder, *streams.values()))


def test_an_outlook_message():
    strings = {0x37: "RE: Slates", 0xC1A: "Hale, Tom", 0x1000: "Yes.\r\n\r\n> Old words."}
    parsed = parse("a.msg", outlook_message(strings, 1_772_532_000))
    assert (parsed.title, chunks(parsed)) == ("RE: Slates", [("2026-03-03 10:00", "Tom Hale: Yes.")])


LINES = st.lists(
    st.sampled_from(["From", "here", "Zoë", "410", "10:30", "wrote", "To", "2026"]), min_size=1, max_size=5
)
BODIES = st.lists(LINES.map(" ".join), min_size=1, max_size=4).map("\n".join)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(BODIES, min_size=1, max_size=4), st.booleans())
def test_a_thread_gives_each_senders_own_words_once(bodies, has_crlf):
    letters, quoted = [], ""
    for body in bodies:
        text = body + (f"\n\nOn 2 Mar 2026, Tom <t@x.org> wrote:\n{quoted}" if quoted else "")
        letters.append(mail(text, "Re: Slates"))
        quoted = "\n".join(f"> {line}" for line in text.split("\n"))
    data = mailbox(*letters).replace(b"\n", b"\r\n" if has_crlf else b"\n")
    said = [block.text.split()[2:] for block in parse("a.mbox", data).blocks if block.kind == "prose"]
    assert said == [body.split() for body in bodies]


BY_TOM = "On Mon, Mar 2, 2026 at 9:00 AM Tom Hale <t@x.org> wrote:"
BY_BO = "Am 1. März 2026 um 08:00 schrieb Bo Lind:"
OUTLOOK = "From: {}\nSent: {} March 2026 09:00\nSubject: Slates\n\n"


@pytest.mark.parametrize(
    "body",
    [
        {"body": f"Yes.\n\n{BY_TOM}\n> Buy?\n>\n> {BY_BO}\n>> Leak."},
        {"body": f"Yes.\n\n> {BY_TOM}\n>\n> Buy?\n>> {BY_BO}\n>> Leak."},
        {"body": f"Yes.\n\n{OUTLOOK.format('Hale, Tom', 2)}Buy?\n\n{OUTLOOK.format('Bo Lind', 1)}Leak."},
        {
            "body": None,
            "html": f"<p>{escape(BY_TOM)}</p><blockquote><p>Buy?</p><p>{BY_BO}</p><blockquote>Leak.</blockquote>"
            "</blockquote><blockquote style='border:none'>Yes.</blockquote>",
        },
    ],
)
def test_a_quoted_mail_that_is_missing_keeps_its_sender_and_day(body):
    data = mail(subject="Re: Slates", References="<1@x> <2@x>", In_Reply_To="<2@x>", **body)
    said = [("Ada Brennick: Yes.", 3), ("Tom Hale: Buy?", 2), ("Bo Lind: Leak.", 1)]
    for missing in ([], ["<2@x>"], ["<1@x>", "<2@x>"]):
        parsed = Parsers().for_path("a.eml").parse(SourceFile("a.eml", data, "en", missing=frozenset(missing)))
        assert [(block.text, block.day.day) for block in parsed.blocks] == said[: len(missing) + 1]


@pytest.mark.slow
def test_a_quoted_mail_is_read_once_whether_or_not_it_is_in_the_folder(space):
    def places():
        return space.table("chunks").filter(pl.col("text").str.contains("410"))["source_id"].to_list()

    reply = mail(f"Yes.\n\n{BY_TOM}\n> They cost 410.", "Re: Slates", In_Reply_To="<1@x>")
    space.build({"a.eml": reply, "b.mbox": mailbox(reply)})
    assert places() == ["notes/a.eml"]
    space.build({"c.mbox": mailbox(mail("They cost 410.", Message_ID="<1@x>"))})
    assert places() == ["notes/c.mbox"]
