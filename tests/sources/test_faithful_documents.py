"""A chunk of a web page, a book or a Word document says what its reader sees."""

import pytest

from tests.sources.samples import chunks, docx, epub, paragraph, parse, texts, zipped

NAMES = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def text_of(path, content):
    return "\n\n".join(text for _, text in chunks(parse(path, content)))


@pytest.mark.parametrize("path", ["a.html", "a.epub"])
@pytest.mark.parametrize(
    ("body", "read"),
    [
        ("<p>It is <del>not</del> <s>so</s> open</p>", "It is open"),
        (
            "<style>.c2{text-decoration:line-through}</style><p>It is <span class='c1 c2'>not</span> open</p>",
            "It is open",
        ),
        ("<ul><li><input type='checkbox' checked=''/>Paint</li><li>☐ Oil</li></ul>", "- [x] Paint\n- [ ] Oil"),
        ("<ol type='a' start='2'><li>One</li><li value='5'>Two</li></ol>", "b. One\ne. Two"),
        (
            "<table><tr><th>Who</th><th>In</th><th>Out</th></tr>"
            "<tr><td rowspan='2'>Ada<br/>Bo</td><td></td><td>4</td></tr>"
            "<tr><td>5</td></tr></table>",
            "Who: Ada; Bo | Out: 4\nWho: Ada; Bo | In: 5",
        ),
    ],
    ids=range(5),
)
def test_html(path, body, read):
    assert text_of(path, epub({"a": body}, "a") if path == "a.epub" else body) == read


def test_a_link_to_the_web_keeps_its_target():
    [block] = parse("a.html", "<p>See <a href='https://example.org/7'>the ticket</a>").blocks
    assert block.marks == (("url", 4, 14, "https://example.org/7"),)


@pytest.mark.parametrize(
    "page",
    [
        "<title>Diary: Laying a hedge</title><h1><a href='/'>Diary</a></h1><h3>Laying a hedge</h3>",
        "<title>Laying a hedge - Diary</title><h1>Diary</h1><h2>Laying a hedge</h2>",
        "<title>Diary</title><h1 class='site-title'>Diary</h1><h1>Laying a hedge</h1>",
        "<title>Laying a hedge – Diary</title><meta property='og:site_name' content='Diary'>",
        "<title>Diary</title><h1><a href='/'>Diary</a></h1><h2>Laying a hedge</h2>",
    ],
)
def test_a_sites_name_is_no_title(page):
    parsed = parse("a.html", f"{page}<p>Cut each stem.")
    assert (parsed.title, texts(parsed)) == ("Laying a hedge", ["Cut each stem."])


def word(body, numbering="", styles="", title=""):
    return zipped(
        {
            "word/document.xml": f"<w:document {NAMES}><w:body>{body}</w:body></w:document>",
            "word/numbering.xml": f"<w:numbering {NAMES}>{numbering}</w:numbering>",
            "word/styles.xml": f"<w:styles {NAMES}>{styles}</w:styles>",
            "docProps/core.xml": f"<core><title>{title}</title></core>",
        }
    )


def values(**named):
    return "".join(f'<w:{name} w:val="{value}"/>' for name, value in named.items())


def clause(text, depth, list_id=1):
    return (
        f"<w:p><w:pPr><w:numPr>{values(ilvl=depth, numId=list_id)}</w:numPr></w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"
    )


def test_clauses_keep_their_numbers():
    levels = [(7, "decimal", "%1"), (1, "decimal", "%1.%2"), (1, "lowerRoman", "(%3)"), (1, "bullet", "☐")]
    numbering = '<w:abstractNum w:abstractNumId="0">'
    for n, (start, style, pattern) in enumerate(levels):
        numbering += f'<w:lvl w:ilvl="{n}">{values(start=start, numFmt=style, lvlText=pattern)}</w:lvl>'
    numbering += f'</w:abstractNum><w:num w:numId="1">{values(abstractNumId=0)}</w:num><w:num w:numId="2">'
    numbering += f'{values(abstractNumId=0)}<w:lvlOverride w:ilvl="0">{values(startOverride=1)}</w:lvlOverride></w:num>'
    numbered = f"<w:pPr><w:numPr>{values(numId=1)}</w:numPr></w:pPr>"
    styles = f'<w:style w:type="paragraph" w:styleId="Heading2">{numbered}</w:style>'
    body = paragraph("Ending", "Heading2") + clause("a", 1) + clause("b", 2) + clause("c", 2) + clause("d", 3)
    body += clause("e", 0) + clause("f", 1) + clause("g", 0, 2)
    assert text_of("a.docx", word(body, numbering, styles)).split("\n") == [
        *("7 Ending", "", "  7.1 a", "    (i) b", "    (ii) c", "      - [ ] d"),
        *("8 e", "  8.1 f", "1 g"),
    ]


@pytest.mark.parametrize("properties", ["<w:strike/>", "<w:dstrike/>", "<w:vanish/>", values(rStyle="Gone")])
def test_struck_and_hidden_words_in_word(properties):
    runs = f'<w:r><w:rPr>{properties}</w:rPr><w:t> not</w:t></w:r><w:r><w:t xml:space="preserve"> stay</w:t></w:r>'
    styles = '<w:style w:type="character" w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
    assert text_of("a.docx", word(paragraph("Dogs may", after=runs), styles=styles)) == "Dogs may stay"


def test_a_word_table_with_merged_and_skipped_cells():
    def cell(text, properties=""):
        return f"<w:tc><w:tcPr>{properties}</w:tcPr>{paragraph(text)}</w:tc>"

    rows = [
        cell("Area") + cell("Vans") + cell("Carts"),
        cell("North", values(vMerge="restart")) + cell("") + cell("7"),
        cell("", "<w:vMerge/>") + cell("none", values(hMerge="restart")) + cell("", "<w:hMerge/>"),
        f"<w:trPr>{values(gridBefore=2)}</w:trPr>" + cell("9"),
    ]
    table = "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"
    assert texts(parse("a.docx", word(table))) == [
        "Area: North | Carts: 7",
        "Area: North | Vans / Carts: none",
        "Carts: 9",
    ]


@pytest.mark.parametrize(("stated", "title"), [("Lease", "Lease"), ("Word Document", None), ("Party menu", None)])
def test_what_a_program_left_is_no_title(stated, title):
    assert parse("a.docx", word(paragraph("This document is a lease."), title=stated)).title == title


@pytest.mark.parametrize(
    "wrapper",
    [
        '<w:fldSimple w:instr="REF x">{}</w:fldSimple>',
        '<w:dir w:val="rtl">{}</w:dir>',
        "<w:r><w:ruby><w:rt><w:r><w:t>reading</w:t></w:r></w:rt><w:rubyBase>{}</w:rubyBase></w:ruby></w:r>",
    ],
)
def test_words_in_fields_and_other_wrappers_are_read(wrapper):
    body = paragraph("See", after="<w:r><w:ptab/></w:r>" + wrapper.format("<w:r><w:t>7.1</w:t></w:r>"))
    assert texts(parse("a.docx", docx(body))) == ["See 7.1"]
