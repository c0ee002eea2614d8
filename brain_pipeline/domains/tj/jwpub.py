"""JW Library's `.jwpub`: a ZIP of `manifest.json` and `contents`, which is a ZIP that holds an SQLite database.

The body text is encrypted, and is left so. The titles and the Bible citations are plain.
"""

import json
import re
import sqlite3
from collections import defaultdict
from contextlib import closing, suppress
from datetime import date
from functools import cache
from typing import Any

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.domains.tj.books import Verse, books
from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.sources.archive import GET_IT_AGAIN, Archive
from brain_pipeline.sources.parsers import SourceFile

LANGUAGES = {0: "en", 1: "es", 2: "de", 3: "fr", 4: "it"}
"""By the publisher's MEPS index."""
KIND = "a JW Library publication"

_PSALMS = 19
_UNTITLED_PSALMS = {1, 2, 10, 33, 43, 71, 91, 99, *range(93, 98), *range(104, 108), *range(111, 120), 135, 136, 137}
_UNTITLED_PSALMS |= set(range(146, 151))
# The 2013 New World Translation ends these chapters earlier, and begins John 8 at verse 12.
_LAST_VERSES = {(41, 16): 8, (43, 7): 52, (64, 1): 14, (66, 12): 17}
_FIRST_VERSES = {(43, 8): 12}
_LINK = re.compile(r"b/\w+/(\d+):(\d+):(\d+)(?:-(\d+):(\d+):(\d+))?")

Row = dict[str, Any]


def parse(file: SourceFile) -> Parsed:
    archive = Archive(file.data, KIND, file.settings)
    try:
        manifest = json.loads(archive.read("manifest.json")).get("publication", {})
        contents = Archive(archive.read("contents", is_text=False), KIND, file.settings)
        name = manifest.get("fileName") or next((name for name in contents.names if name.endswith(".db")), "database")
        with closing(_open(contents.read(name, is_text=False))) as database:
            publication, documents, citations, links = (
                _rows(database, table) for table in ("Publication", "Document", "BibleCitation", "Hyperlink")
            )
    except (ValueError, sqlite3.DatabaseError) as error:
        raise UnreadableSource(f"its manifest or database is damaged ({error}). {GET_IT_AGAIN}") from error
    parsed = _described(manifest, publication[0] if publication else {})
    if not parsed.title and not documents:
        raise UnreadableSource(f"it names no publication and holds no documents. {GET_IT_AGAIN}")
    parsed.warnings.append(
        "its body text is encrypted, so only its titles and Bible citations were read. "
        "The EPUB edition of the same publication gives the full text."
    )
    cited = _references(citations, links, parsed)
    for document in documents:
        title = " ".join(str(document.get("Title") or f"document {document.get('DocumentId')}").split())
        parsed.blocks.append(Block(title, "heading", section=title))
        parsed.blocks += (Block("; ".join(each), section=title) for each in cited[document.get("DocumentId")].values())
    return parsed


@cache
def numbered_verses() -> list[Verse]:
    """By `BibleVerseId`, which counts from 0 and counts a psalm's superscription, here verse 0."""
    verses: list[Verse] = []
    for number, book in books().items():
        for chapter, count in enumerate(book.verses, start=1):
            has_title = number == _PSALMS and chapter not in _UNTITLED_PSALMS
            first, last = (
                _FIRST_VERSES.get((number, chapter), 1 - has_title),
                _LAST_VERSES.get((number, chapter), count),
            )
            verses += (Verse(number, chapter, verse) for verse in range(first, last + 1))
    return verses


def _open(data: bytes) -> sqlite3.Connection:
    if not data.startswith(b"SQLite format 3"):
        raise ValueError("it is no SQLite database")
    database = sqlite3.connect(":memory:")
    # A database in memory cannot be in write-ahead mode, which these two bytes of the header would say.
    database.deserialize(data[:18] + b"\x01\x01" + data[20:])
    return database


def _rows(database: sqlite3.Connection, table: str) -> list[Row]:
    """Editions differ in their tables and columns. The encrypted ones, all blobs, are not even selected."""
    columns = [name for _, name, kind, *_ in database.execute(f"pragma table_info({table})") if kind.upper() != "BLOB"]
    selected = ", ".join('"{}"'.format(name.replace('"', '""')) for name in columns)
    rows = database.execute(f"select {selected} from {table} order by 1") if columns else ()
    return [dict(zip(columns, row, strict=True)) for row in rows]


def _described(manifest: Row, publication: Row) -> Parsed:
    def stated(key: str, column: str) -> Any:
        return next((value for value in (manifest.get(key), publication.get(column)) if value not in (None, "")), None)

    symbol, language, year = stated("symbol", "Symbol"), stated("language", "MepsLanguageIndex"), stated("year", "Year")
    issue = str(stated("issueId", "IssueTagNumber") or "").lstrip("0")
    parsed = Parsed([], (manifest.get("issueProperties") or {}).get("title") or stated("title", "Title"))
    with suppress(ValueError):  # An issue is YYYYMMDD, with 00 for the day of a monthly. A book has only its year.
        parsed.stated_on = date(int(issue[:4] or year or 0), int(issue[4:6] or 1), int(issue[6:] or 0) or 1)
    if symbol and len(issue) == 8:
        symbol = f"{symbol}.{issue[4:6]}.{issue[6:]}".removesuffix(".00")  # A year's issues share one symbol.
    if isinstance(language, int):
        language = LANGUAGES.get(language, f"meps{language}")
    parsed.properties = {k: v for k, v in {"symbol": symbol, "language": language, "year": year}.items() if v}
    return parsed


def _references(citations: list[Row], links: list[Row], parsed: Parsed) -> dict[object, dict[object, list[str]]]:
    """The citations written out, by document and paragraph."""
    addresses = {link.get("HyperlinkId"): str(link.get("Link")) for link in links}
    cited: dict[object, dict[object, list[str]]] = defaultdict(lambda: defaultdict(list))
    unknown = 0
    for citation in citations:
        if ends := _ends(citation, addresses.get(citation.get("HyperlinkId"), "")):
            paragraph = citation.get("BibleVerseId"), citation.get("ParagraphOrdinal") or citation.get("BlockNumber")
            cited[citation.get("DocumentId")][paragraph].append(
                _written(ends[0], ends[1], parsed.properties.get("language", ""))
            )
        else:
            unknown += 1
    if unknown:
        parsed.warnings.append(f"{unknown:,} of its citations name no verse that is known, and were left out.")
    return cited


def _ends(citation: Row, address: str) -> list[Verse]:
    """A link spells its verses out, and so holds for any edition of the Bible. Older files have only the ids."""
    if link := _LINK.search(address):
        numbers = [int(number) for number in link.groups() if number]
        ends = [Verse(*numbers[:3]), Verse(*numbers[-3:])]
    else:
        first, known = citation.get("FirstBibleVerseId"), numbered_verses()
        ids = first, citation.get("LastBibleVerseId") or first
        ends = [known[each] for each in ids if isinstance(each, int) and 0 <= each < len(known)]
    ends = [end._replace(verse=end.verse or 1) for end in ends]
    return ends if len(ends) == 2 and ends[0].exists else []


def _written(first: Verse, last: Verse, language: str) -> str:
    if last <= first or last.book != first.book:
        return first.name(language)
    return f"{first.name(language)}-{f'{last.chapter}:' if last.chapter != first.chapter else ''}{last.verse}"
