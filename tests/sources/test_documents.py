"""HTML, EPUB and Word."""

from datetime import date

import pytest

from brain_pipeline.core.errors import UnreadableSource
from tests.sources.samples import chunks, docx, epub, paragraph, parse, texts, zipped

STORY = [
    "The mill at Harrow Quay ground flour for three hundred years before the great flood stopped its wheel.",
    "Volunteers began to dig out the pond last spring, and they hope to bake the first loaf within two years.",
    "The trust has so far raised about half of the money that it needs for new sluice gates and a new roof.",
]
MENU = "".join(f'<li><a href="/{n}">Section {n}</a></li>' for n in range(12))
ARTICLE = "<h1>The mill turns again</h1>" + "".join(f"<p>{text}</p>" for text in STORY)


@pytest.mark.filterwarnings("ignore:SOCKS support")  # trafilatura imports a downloader, which is never used.
@pytest.mark.parametrize(
    "body",
    [
        f"<header>The Gazette</header><nav>{MENU}</nav><article>{ARTICLE}</article><footer>Copyright</footer>",
        f'<div class="menu">{MENU}</div><div>{ARTICLE}<div class="share-buttons">Share</div></div><p hidden>x</p>',
        f'<div id="a"><ul>{MENU}</ul></div><div id="b">{ARTICLE}</div><div id="c"><a href="/x">Imprint</a></div>',
        f"<table><tr><td><ul>{MENU}</ul></td><td>{ARTICLE}</td></tr></table>",
        ARTICLE.replace("</h1>", f"</h1><div><ul>{MENU}</ul></div><div>"),
    ],
    ids=["semantic", "named", "unmarked", "table", "under the heading"],
)
def test_a_page_gives_its_article_without_menus(body):
    parsed = parse("a.html", f"<html><head><title>Mill | Gazette</title><script>x()</script></head><body>{body}")
    assert (parsed.title, texts(parsed)) == ("The mill turns again", STORY)


def test_a_plain_page_keeps_its_structure_and_its_links_to_files():
    parsed = parse(
        "a.htm",
        "<title>Parts</title><p>See <a href='Old%20wheel.html#top'>the <b>wheel</b></a>, <a href='/x.html'>not</a> "
        "this.<h2>List</h2><ol><li>Cog<ul><li>Oak</ul><li><p>Shaft</ol><table><tr><th>A<th>B<tr><td>1<td><p>2</table>"
        "<pre>if x:\n  y</pre>",
    )
    assert parsed.title == "Parts"
    assert chunks(parsed) == [
        ("paragraph 1", "See the wheel, not this."),
        ("List", "List\n\n1. Cog\n  - Oak\n2. Shaft\n\nA: 1 | B: 2\n\nif x:\n  y"),
    ]
    assert parsed.blocks[0].marks == (("strong", 8, 13, None), ("link", 4, 13, "Old wheel.html"))


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8", "utf-16"])
def test_a_declared_encoding_yields_to_unicode(encoding):
    assert texts(parse("a.html", '<meta charset="windows-1250"><p>Łódź'.encode(encoding))) == ["Łódź"]


def test_deep_nesting_is_read_or_refused_and_never_cut_short():
    assert texts(parse("a.html", "<div>" * 1500 + "Deep")) == ["Deep"]
    with pytest.raises(UnreadableSource, match="nested more than"):
        parse("a.html", "<div>" * 5000 + "Deep")


def test_a_book_follows_its_spine():
    parsed = parse("a.epub", epub({"a": "<h1>Neaps</h1><p>Low.</p>", "z": "<p>First.</p>", "m": ""}, "zma"))
    assert (parsed.title, parsed.stated_on) == ("Tide Tables", date(2021, 5, 4))
    assert chunks(parsed) == [("Foreword", "First."), ("Neaps", "Neaps\n\nLow.")]
    assert "m .xhtml is missing" in parsed.warnings[0]


def test_a_locked_book_is_refused_and_scrambled_fonts_are_not():
    lock = '<encryption><CipherReference URI="{}"/></encryption>'
    assert texts(parse("a.epub", epub({"a": "Free"}, "a", encryption=lock.format("book/font.otf")))) == ["Free"]
    with pytest.raises(UnreadableSource, match="DRM"):
        parse("a.epub", epub({"a": "Locked"}, "a", encryption=lock.format("book/text/a%20.xhtml")))


def test_a_word_document_with_a_table_and_a_footnote():
    cells = "".join(f"<w:tc>{paragraph(text)}</w:tc>" for text in ("Oak", "12"))
    claim = paragraph("It leaks.", after='<w:r><w:footnoteReference w:id="2"/></w:r>')
    body = (
        f"{paragraph('Survey', 'Heading1')}{claim}{paragraph('Costs', 'Heading2')}<w:tbl><w:tr>{cells}</w:tr></w:tbl>"
    )
    parsed = parse("a.DOCX", docx(body, paragraph("Seen in May.")))
    assert parsed.title == "Survey"
    assert chunks(parsed) == [
        ("paragraph 1", "It leaks.[1]"),
        ("Costs", "Costs\n\nOak | 12"),
        ("Notes", "1. Seen in May."),
    ]


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        ("a.epub", b"no zip", "not an EPUB"),
        ("a.epub", epub({"a": "Text"}, "a")[:200], "cut short"),
        ("a.epub", epub({"a": " " * 2**21}, "a"), r"unpacks to 2\.0 MB.*sources\.max_text_mb"),
        ("a.epub", epub({"a": "<img src='1.png'/>"}, "a"), "OCR"),
        ("a.docx", docx(" " * 2**21), r"sources\.max_text_mb"),
        ("a.docx", docx("<w:p>"), "damaged"),
        ("a.docx", zipped({"other.txt": "x"}), "not a Word document"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password-protected"),
        ("a.html", b"<script>draw()</script><div id=app></div>", "browser"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(path, content, cause):
    with pytest.raises(UnreadableSource, match=cause):
        parse(path, content, max_text_mb=1)


def test_a_sections_own_header_footer_and_footnotes_are_text():
    body = "<header><h2>Ebb</h2></header><blockquote>Low.<footer>Ada</footer></blockquote><aside class=footnote>Seen."
    assert texts(parse("a.html", f"<header>Gazette</header><section>{body}")) == ["Ebb", "Low.", "Ada", "Seen."]


@pytest.mark.parametrize("path", ["a.html", "a.md"])
def test_a_superscript_does_not_change_a_number(path):
    assert texts(parse(path, "On the 1<sup>st</sup> of 1889<sup>2</sup>, 10<sup>-3</sup> m")) == [
        "On the 1st of 1889^2, 10^-3 m"
    ]


def test_numbers_of_lines_and_pages_are_dropped():
    assert texts(parse("a.html", "<p>In 1889<span class='pagenum'>20</span> it fell")) == ["In 1889 it fell"]


def test_what_a_word_document_loses_is_named():
    equation = '<m:oMath xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"/>'
    assert "equations" in parse("a.docx", docx(paragraph("So", after=equation))).warnings[0]


@pytest.mark.parametrize("wrapper", ["aside", "footer", 'div class="comments"'])
def test_a_plain_document_keeps_the_sentences_that_a_site_would_show_around_its_article(wrapper):
    page = f"<body><p>{STORY[0]}</p><p>{STORY[1]}</p><{wrapper}><p>{STORY[2]}</p></{wrapper.split()[0]}></body>"
    assert texts(parse("minutes.html", page)) == STORY
