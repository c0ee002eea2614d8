import json
import sqlite3
from contextlib import closing

import pytest

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.domains.tj.books import books
from brain_pipeline.domains.tj.jwpub import numbered_verses
from brain_pipeline.domains.tj.references import find_passages
from tests.sources.samples import parse, zipped
from tests.support import Workspace


def cited(text, least=0.9):
    passages = (passage for passage in find_passages(text) if passage.confidence >= least)
    return " ".join(verse.id.removeprefix("verse:") for passage in passages for verse in passage.verses)


@pytest.fixture
def study(tmp_path):
    return Workspace(tmp_path, domain="tj")


@pytest.mark.parametrize(
    ("text", "verses"),
    [
        ("(Ps. 41:13; 72:19)", "19:41:13 19:72:19"),
        ("Lea Eclesiastés 9:5, 10 y 1 Juan 4:8.", "21:9:5 21:9:10 62:4:8"),
        ("II Kings 2:11, 1st Cor. 13:4b and Primera de Pedro 5:7", "12:2:11 46:13:4 60:5:7"),
        ("Ps 23:1, 2 Tim. 3:16, 17", "19:23:1 55:3:16 55:3:17"),
        ("Gen. 1:30–2:1; Sal 37:10 al 11", "1:1:30 1:1:31 1:2:1 19:37:10 19:37:11"),
        ("Jude 9, 3 John 3-4; Philem. 1:6", "65:1:9 64:1:3 64:1:4 57:1:6"),
        ("Gen. 3; 4:1; 5; 6:2", "1:4:1 1:6:2"),
        ("1Co13:4, juan 3:16, ÉXODO 3:14, John iii. 17", "46:13:4 43:3:16 2:3:14 43:3:17"),
        ("Juan capítulo 3, versículo 16", "43:3:16"),
        ("1. John 3:16\n2. Kings 2:11", "43:3:16 12:2:11"),
        ("Song of Solomon 8:6 and Ezekiel (4:9)", "22:8:6 26:4:9"),
        ("John  3:16, 1  John 4:8 and 2.Chronicles 15:7", "43:3:16 62:4:8 14:15:7"),
        ("Ps. 41:13;\n72:19,\n20,\n21. Next", "19:41:13 19:72:19 19:72:20"),
        ("Psalm 119:109-10; in 2 Tim. 3:2 people are selfish", "19:119:109 19:119:110 55:3:2"),
        ("Psalm 117:1-9", "19:117:1 19:117:2"),
        ("John 3:16, 20 people said, and Acts 2:41, 3,000 more", "43:3:16 44:2:41"),
        ("The score was 2:1 at 3:16, and John 99:1, 1 John 6:1 and Jude 26 are none.", ""),
        ("It is 3:16. Call John 3:30 pm or Mark 10:05, on 3 Mar 10:30. Read Psalm 23.", ""),
    ],
)
def test_references(text, verses):
    assert cited(text) == verses


@pytest.mark.parametrize(
    ("text", "verse"),
    [("Is 3:16 too late?", "23:3:16"), ("Ex. 20:24, or stone (20:25)", "2:20:25"), ("Jn 3,16", "43:3:16")],
)
def test_a_doubtful_reference_is_under_the_threshold(text, verse):
    assert verse in cited(text, 0).split() and verse not in cited(text).split()


def test_every_book_is_known_by_every_form_up_to_its_last_verse():
    assert (len(books()), sum(len(book.verses) for book in books().values())) == (66, 1189)
    for number, book in books().items():
        ordinal, chapter, verse = book.en[:2] if book.en[0].isdigit() else "", len(book.verses), book.verses[-1]
        for name in (book.en, book.es, *(ordinal + form for form in book.forms)):
            assert cited(f"({name} {chapter}:{verse}) ({name} {chapter}:{verse + 1})") == f"{number}:{chapter}:{verse}"


def test_the_graph_and_a_verses_page(study):
    study.build_wiki(
        {
            "Hope.md": "## Psalm 37:29\n\nThe dead know nothing (Eccl. 9:5; John 11:11).\n\n"
            "Apart: Acts 24:15, John 99:1.",
            "b.md": "---\nsymbol: bh\nlanguage: es\n---\nLos muertos nada saben (Eclesiastés 9:5).",
        }
    )
    assert study.edges("CROSS_REFERENCES") == {("verse:21:9:5", "verse:43:11:11")}
    assert {end for start, end in study.edges("CITED_IN") if start == "verse:21:9:5"} == {"pub:hope:en", "pub:bh:es"}
    assert study.edges("EXPANDS") == {("pub:hope:en", "verse:19:37:29")}
    assert not {"John", "Eccl", "Acts", "Eclesiastés"} & {node["name"] for node in study.nodes().values()}
    page = study.page("Verses/Ecclesiastes 9 5.md").read_text(encoding="utf-8")
    assert "The dead know nothing" in page and "Los muertos nada saben" in page and "John 11:11]]" in page
    assert study.page("Verses/Acts 24 15.md").exists()
    assert "John 99:1" in study.table("lint_findings").filter(kind="unknown_verse")["message"].item()


def jwpub():
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(
            """
            create table Publication (Title text, Symbol text, Year int, MepsLanguageIndex int, IssueTagNumber text);
            create table Document (DocumentId int, Title text, Content blob);
            create table Hyperlink (HyperlinkId int, Link text);
            create table BibleCitation (BibleCitationId int, DocumentId int, ParagraphOrdinal int,
                FirstBibleVerseId int, LastBibleVerseId int, HyperlinkId int);
            insert into Publication values ('Revista de prueba', 'x26', 2026, 1, '20260300');
            insert into Document values (0, 'La esperanza', x'8f01ffe2');
            insert into Hyperlink values (7, 'jwpub://b/NWTR/43:3:16-43:3:16');
            insert into BibleCitation values (1, 0, 1, 0, 1, null), (2, 0, 1, null, null, 7),
                (3, 0, 2, 31193, null, null), (4, 0, 3, 99999, null, null);
            """
        )
        contents = zipped({"x_S.db": database.serialize()})
    return zipped({"manifest.json": json.dumps({"publication": {"fileName": "x_S.db"}}), "contents": contents})


def test_a_jwpub_gives_its_titles_and_citations(study):
    study.build({"x_S.jwpub": jwpub()})
    [source] = study.table("sources").iter_rows(named=True)
    assert (source["title"], source["canonical_id"]) == ("Revista de prueba", "pub:x26-03:es")
    assert str(source["stated_on"]) == "2026-03-01"
    assert "EPUB edition" in source["warnings"][0] and "1 of its citations" in source["warnings"][1]
    assert study.table("chunks")["text"].item() == "La esperanza\n\nGénesis 1:1-2; Juan 3:16\n\nApocalipsis 22:21"
    assert len(study.edges("CITED_IN")) == 4


def test_verse_ids_agree_with_the_published_numbering():
    assert (len(numbered_verses()), numbered_verses()[23261]) == (31194, (40, 1, 1))


@pytest.mark.parametrize(
    "content",
    [b"PK\x03\x04", zipped({"manifest.json": "{"}), zipped({"manifest.json": "{}", "contents": zipped({"a.db": "x"})})],
    ids=["zip", "manifest", "database"],
)
def test_a_damaged_jwpub(content):
    with pytest.raises(UnreadableSource, match="damaged"):
        parse("a.jwpub", content)
