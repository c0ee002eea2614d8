"""CSV, JSON and source code."""

import json

import pytest

from brain_pipeline.core.errors import UnreadableSource
from tests.sources.samples import chunks, parse, texts

CLEAN = 'Name,Joined,Fee\nAda Muñoz,2026-03-14,1250.50\n"Okonedo, Tomas",2025-11-02,-3.5\n'
ROWS = ["Name: Ada Muñoz | Joined: 2026-03-14 | Fee: 1250.50", "Name: Okonedo, Tomas | Joined: 2025-11-02 | Fee: -3.5"]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("ñ", "n\u0303"),
        f"```csv\n{CLEAN}```\n",
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode("utf-16"),
        f"Members, by date\n\n{CLEAN}",
        f"Members,,\nClub:,Rowing,\n,,\n{CLEAN},,\nName,Joined,Fee\n",
        "Name;Joined;Fee\nAda Muñoz;14.03.2026;1.250,50\nOkonedo, Tomas;02.11.2025;-3,5\n",
        "Name\tJoined\tFee\nAda Muñoz\t3/14/2026\t1,250.50\nOkonedo, Tomas\t11/2/2025\t-3.5\n",
        "sep=|\nName|Joined|Fee\nAda Muñoz | 14 de marzo de 2026 | 1 250,50\nOkonedo, Tomas | Nov 2nd, 2025 | −3,5",
    ],
)
def test_a_table_however_it_was_saved(content):
    parsed = parse("a.csv", content)
    assert (texts(parsed), parsed.warnings) == (ROWS, [])


def test_what_stands_above_the_header_is_kept():
    parsed = parse("a.csv", f"Members\nClub:,Rowing\n\n{CLEAN}")
    assert (parsed.title, parsed.properties) == ("Members", {"notes": ["Club:, Rowing"]})
    assert chunks(parsed)[0][0] == "lines 5-6"


def test_codes_and_versions_are_not_rewritten():
    assert texts(parse("a.csv", "Zip,Version,Id\n00501,1.2.10,20260302\n")) == [
        "Zip: 00501 | Version: 1.2.10 | Id: 20260302"
    ]


def test_a_table_without_a_header_loses_no_row():
    assert texts(parse("a.tsv", "Ely\t4\nRye\t2\n")) == ["Ely | 4", "Rye | 2"]


def test_an_ambiguous_date_is_not_guessed():
    parsed = parse("a.csv", "Name,Joined\nAda,03/04/2026\n")
    assert texts(parsed) == ["Name: Ada | Joined: 03/04/2026"]
    assert "sources.date_order" in parsed.warnings[0]
    assert texts(parse("a.csv", "Name,Joined\nAda,03/04/2026\n", date_order="dmy")) == [
        "Name: Ada | Joined: 2026-04-03"
    ]


def test_an_open_quote_swallows_no_rows():
    assert texts(parse("a.csv", 'Part,Note\nPipe,"two\nlines"\nRod,6" long\n')) == [
        "Part: Pipe | Note: two lines",
        'Part: Rod | Note: 6" long',
    ]
    with pytest.raises(UnreadableSource, match="line 2 is never closed"):
        parse("a.csv", 'Part,Note\nPipe,"open\nRod,long\n')


def test_json_keeps_keys_numbers_and_paragraphs():
    story = "A long story. " * 20
    content = '{"title": "Mill", // a comment\n"parts": [{"name": "Cog", "cost": 1.50, "by": {"who": "Ada"}}, %s,]}'
    parsed = parse("a.json", content % json.dumps({"ok": True, "text": f"{story}\n\nThe end."}))
    assert parsed.title == "Mill"
    assert texts(parsed) == [
        "title: Mill",
        "name: Cog | cost: 1.50",
        "by.who: Ada",
        "ok: true",
        story.strip(),
        "The end.",
    ]
    assert [locator for locator, _ in chunks(parsed)] == ["item 1", "parts"]


@pytest.mark.parametrize("path", ["a.jsonl", "a.json"])
def test_a_broken_line_of_json_costs_no_other(path):
    parsed = parse(path, '{"a": "x\u2028y"}\n{"a": \n\n{"a": [1, 2]}\n')
    assert chunks(parsed) == [("lines 1-4", "a: x y\na: 1, 2")]
    assert "line 2" in parsed.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"a":\n oops}', "line 2, column 2"), ("[" * 300 + "]" * 300, "nested"), ("[" * 10**5, "nested")],
    ids=["syntax", "deep", "endless"],
)
def test_bad_json_is_refused(content, cause):
    with pytest.raises(UnreadableSource, match=cause):
        parse("a.json", content)


def test_code_is_cut_at_definitions_and_a_long_class_at_its_methods():
    body = "        x = 1\n" * 100
    code = '"""Doc.\ndef not_one():\n"""\n\n# Why.\n@cache\ndef ebb():\n    pass\n\n'
    code += f"class Mill:\n    def a(self):\n{body}    def b(self):\n{body}"
    found = chunks(parse("a.py", code))
    assert [locator for locator, _ in found] == [
        "lines 1-3",
        "ebb, lines 5-8",
        "Mill, line 10",
        "Mill.a, lines 11-111",
        "Mill.b, lines 112-212",
    ]
    assert found[1][1] == "# Why.\n@cache\ndef ebb():\n    pass"


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.ts", "export async function ebb() {\n  if (x) {\n  }\n}\nconst flood = (a) => {\n}"),
        ("a.go", "func (m *Mill) ebb() {\n\n\n}\ntype flood struct {\n}"),
        ("a.rs", "#[test]\npub(crate) fn ebb() {\n\n}\nstruct flood {\n}"),
        ("a.c", "static int *ebb(int a)\n{\n  while (a) { }\n}\nvoid flood(void) {\n}"),
        ("a.sql", "CREATE TABLE ebb (\n a int\n\n);\ncreate or replace view flood as\nselect 1;"),
    ],
)
def test_definitions_in_other_languages(path, code):
    assert [locator for locator, _ in chunks(parse(path, code))] == ["ebb, lines 1-4", "flood, lines 5-6"]


@pytest.mark.parametrize("cells", [("192.168.10.100", "10.0.0.1"), ("612.345.678", "699.123.456"), ("1,2", "3,4,5")])
def test_addresses_and_lists_are_no_numbers(cells):
    assert texts(parse("a.tsv", "Name\tCode\n" + "".join(f"a\t{cell}\n" for cell in cells))) == [
        f"Name: a | Code: {cell}" for cell in cells
    ]


def test_one_column_decides_for_another():
    parsed = parse("a.csv", "From;To;Fee;Visits;Note\n03/04/2026;25/04/2026;1.250,50;1.400;two\x0blines\n")
    assert texts(parsed) == ["From: 2026-04-03 | To: 2026-04-25 | Fee: 1250.50 | Visits: 1400 | Note: two lines"]
    assert texts(parse("a.csv", "A,B\n13/04/2026,04/14/2026\n")) == ["A: 2026-04-13 | B: 2026-04-14"]


def test_one_column_with_a_comma_in_a_cell():
    assert texts(parse("a.csv", "Town\nEly, Cambs\nRye\nDeal\n")) == ["Town: Ely, Cambs", "Town: Rye", "Town: Deal"]


@pytest.mark.parametrize("path", ["a.jsonl", "a.json"])
def test_indented_values_one_after_another(path):
    parsed = parse(path, '{\n "a": [\n  1\n ]\n}\n\n{\n "a": 2\n}\n')
    assert (chunks(parsed), parsed.warnings) == ([("lines 1-9", "a: 1\na: 2")], [])


@pytest.mark.parametrize(
    ("path", "content", "last"),
    [
        ("a.csv", "name,tags\n" + "Ada,a;b;c;d\n" * 30, "name: Ada | tags: a;b;c;d"),
        ("a.csv", "name,tags,note\n" + "Ada,a|b|c|d\nBo,a|b|c|d,x\n" * 30, "name: Bo | tags: a|b|c|d | note: x"),
        ("a.csv", "name;street\n" + "Ada;1 Mill Rd, Ely, UK\n" * 30, "name: Ada | street: 1 Mill Rd, Ely, UK"),
        ("a.csv", "name,note\n" + "Ada,a\tb\tc\n" * 30, "name: Ada | note: a b c"),
        (
            "a.tsv",
            "last, first\ttown, county\nOak, Ada\tEly, Cambs",
            "last, first: Oak, Ada | town, county: Ely, Cambs",
        ),
        ("a.tsv", "name,town\nAda,Ely", "name: Ada | town: Ely"),
        ("a.csv", "Prices, net\nitem;a;b\nOak;1,5;2,5\nElm;3,5;4,5", "item: Elm | a: 3.5 | b: 4.5"),
    ],
    ids=range(7),
)
def test_values_may_hold_another_separator(path, content, last):
    assert texts(parse(path, content))[-1] == last


def test_a_guessed_encoding_is_named_and_the_setting_overrules_it():
    data = "Name,Town\nMuñoz,Ely\n".encode("cp1252")
    assert "sources.encoding" in parse("a.csv", data).warnings[0]
    assert texts(parse("a.csv", data, "es")) == ["Name: Muñoz | Town: Ely"]
    stated = parse("a.csv", data, encoding="cp1250")
    assert (texts(stated), stated.warnings) == (["Name: Muńoz | Town: Ely"], [])
    assert texts(parse("a.txt", "Muñoz", encoding="cp1250")) == ["Muñoz"]
