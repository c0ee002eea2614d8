from datetime import date

import pytest

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.sources.chunking import chunk_blocks
from brain_pipeline.sources.parsers import Parsers, SourceFile


def parse(content, path="note.md"):
    data = content if isinstance(content, bytes) else content.encode()
    return Parsers().for_path(path).parse(SourceFile(path, data, "en"))


def marks(content, *kinds):
    pieces = chunk_blocks(parse(content).blocks)
    return [(p.text[m.char_start : m.char_end], m.target) for p in pieces for m in p.marks if m.kind in kinds]


def test_frontmatter():
    parsed = parse("---\ntitle: No\naliases: A, B\ntags: ['#x', y/z]\ndate: 2026-03-02\nrating: 5\n---\n# Other\nText")
    assert (parsed.title, parsed.aliases, parsed.tags) == ("No", ["A", "B"], ["x", "y/z"])
    assert (parsed.stated_on, parsed.properties) == (date(2026, 3, 2), {"date": "2026-03-02", "rating": 5})
    assert [block.text for block in parsed.blocks] == ["Other", "Text"]


def test_broken_frontmatter_is_a_warning_and_the_body_is_read():
    parsed = parse("---\ntitle: a: b\n---\nStill here.")
    assert "frontmatter" in parsed.warnings[0]
    assert [block.text for block in parsed.blocks] == ["Still here."]


def test_a_rule_at_the_top_is_no_frontmatter():
    assert [block.text for block in parse("---\nJust words\n\n---\nMore").blocks] == ["Just words", "More"]


def test_only_a_leading_heading_is_the_title():
    assert parse("# The *Title*\n\nText").title == "The Title"
    assert parse("Text\n\n# Later").title is None


def test_links_of_every_kind():
    text = "[[A]], [[B#Part|see b]], ![[c.png|200]], [d](../d%20e.md#x), [web](https://example.org), [[#Here]]."
    assert marks(text, "link", "embed") == [("A", "A"), ("see b", "B"), ("c.png", "c.png"), ("d", "../d e.md")]


def test_nothing_in_code_is_a_link_or_a_tag():
    text = "`[[A]] #a` \\[\\[B]] \\#b #real #12\n\n```\n[[C]] #c\n```\n\n    [d](d.md) #d\n"
    assert marks(text, "link", "embed", "tag") == [("#real", "real")]


def test_lists_tables_and_footnotes_keep_their_words():
    text = "- [ ] one\n  - two\n\n| a | b |\n|---|---|\n| [[X\\|x]] | 2 |\n\nA claim.[^1]\n\n[^1]: Proof\n"
    [piece] = chunk_blocks(parse(text).blocks)
    assert piece.text == "- [ ] one\n  - two\n\na: x | b: 2\n\nA claim.\n\nProof"
    assert marks(text, "link") == [("x", "X")]


def test_locators_are_headings_or_else_lines():
    pieces = chunk_blocks(parse("---\na: 1\n---\nIntro\n\n## One\n\n### Two\n\nText").blocks)
    assert [piece.locator for piece in pieces] == ["line 4", "One > Two"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, line_end):
    parsed = parse("# Reunión\n\nEl señor Muñoz dijo “mañana”.\n".replace("\n", line_end).encode(encoding), "A.MD")
    assert (parsed.title, parsed.blocks[0].text) == ("Reunión", "El señor Muñoz dijo “mañana”.")
    assert ["sources.encoding" in warning for warning in parsed.warnings] == [True] * (encoding == "cp1252")


def test_binary_data_is_refused():
    with pytest.raises(UnreadableSource, match="binary"):
        parse(bytes(range(256)) * 20, "a.txt")


def test_one_bad_line_of_frontmatter_costs_no_other_key():
    parsed = parse("---\ntitle: Q3: plan\ncreated: {{date}}\ntags:\n- a\n- '##'\nup: [[Home]]\n---\nText")
    assert (parsed.title, parsed.tags, parsed.properties["up"]) == ("Q3: plan", ["a"], "[[Home]]")


def test_words_between_two_rules_stay_text():
    parsed = parse("---\nNote: read this\nand this: [too\nand more\n---\nBody")
    assert "and more" in parsed.blocks[0].text and parsed.blocks[-1].text == "Body"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("| a | b |\n|---|---|\n| x | [[T|shown]] tail |", "shown"),
        ("[[T]](a remark)", "T"),
        ("[[T|a [b] c]]", "a [b] c"),
        ("[todo]: [[T]]", "T"),
        ("[this]\n\n[this]: T", "this"),
    ],
)
def test_links_beside_other_syntax(text, shown):
    assert marks(text, "link") == [(shown, "T")]


def test_a_remark_is_no_reference_definition():
    assert parse("[Update]: done").blocks[0].text == "[Update]: done"
    assert parse("```\n[[a|b]]\n```").blocks[0].text == "[[a|b]]"


def test_formulas_html_code_and_colours_hold_no_links_or_tags():
    text = "<code>[[A]] #a</code> $$ [[1]] #b $$ #facade #ff0000 #ffffff\n\n<pre>\n[[C]] #c\n</pre>"
    assert marks(text, "link", "tag") == [("#facade", "facade")]


def test_invisible_characters_go_and_bold_is_marked():
    assert parse("Win\u00adter\u200bbourne\u00a0\x1b[31mmill\x1b[0m").blocks[0].text == "Winterbourne mill"
    assert marks("**Owner** Sven Olberg", "strong") == [("Owner", None)]


def test_a_short_line_ends_unless_a_sentence_plainly_goes_on():
    assert "\n" not in parse("The crew met Tessa\nWinterbourne at the mill.").blocks[0].text
    assert "\n" in parse("Ring the mill\nAsk for Tessa").blocks[0].text


def test_frontmatter_that_is_never_closed_is_a_warning():
    parsed = parse("---\ntitle: Mill\n\nIt turns.")
    assert parsed.blocks[-1].text == "It turns." and "never closed" in parsed.warnings[0]


def text_of(content):
    return "\n\n".join(piece.text for piece in chunk_blocks(parse(content).blocks))


BLOB = "iVBORw0KGgoAAAANSUhEUg9z" * 20


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("It opens on ~~Tuesday~~ Friday.", "It opens on Friday."),
        ("It opens on ~~Tuesday~~ ← too early", "It opens on […] ← too early"),
        ("- Crane\n- ~~Keys~~\n  - Put off\n    - again", "- Crane\n- Put off\n  - again"),
        ("~~Ada left [[Mill]].~~ Ada stays ~~for now~~.", "Ada stays."),
        ("It is <del>not</del> open, <s>12</s>15 pounds.", "It is open, 15 pounds."),
        ("<del>\n\nOld\n\n</del>\n\nNew <span style='text-decoration: line-through'>not</span>.", "New."),
        ("See [~~this~~](https://a.org) that", "See that"),
        ("<p>It is <del>not</del> open.</p>", "It is open."),
        (
            "- [ ] ~~Sell it~~\n- [X] Paint\n- [/] Oil\n- [-] Sell\n- ☐ Mend",
            "- [x] Paint\n- [ ] Oil\n- [-] Sell\n- [ ] Mend",
        ),
        ("One %%secret%% two <!-- more --> three", "One two three"),
        ("One\n\n%%\n# Hidden\n\n- too\n%%\n\nTwo <!-- a\n\nb --> three", "One\n\nTwo three"),
        ("`%%` and `%%`, 5%% or 6%%\n\n```\n%% a %%\n```", "`%%` and `%%`, 5%% or 6%%\n\n%% a %%"),
        ("| a | b |\n|-|-|\n| 1 | |\n%% old %%\n| | 2 |", "a: 1\nb: 2"),
        ("| Held | 3 May 2026 |\n|-|-|\n| Chair | Ada |", "Held | 3 May 2026\nChair | Ada"),
        ("<table>\n<tr><th>a<th>b\n\n<tr><td rowspan=2>[[N]]<td>1\n<tr><td>2</table>", "a: N | b: 1\na: N | b: 2"),
        ("Due `= this.due` soon\n\n```dataview\nTABLE x\n```", "Due soon"),
        (
            f"![Map](data:image/png;base64,{BLOB}) of it\n\n{BLOB}\n\n![][a]\n\n[a]: <data:image/png;base64,{BLOB}>",
            "Map of it",
        ),
        ("> [!my-note|wide]- Plank\n> It is ==very **loose**==. ^a1", "Plank\nIt is very loose."),
        ("---\nexcalidraw-plugin: raw\n---\n%%\n# Text Elements\nWeir ^a1\n\n# Drawing\n```json\n{}\n```\n%%", "Weir"),
    ],
)
def test_a_chunk_says_what_the_note_shows(written, read):
    assert text_of(written) == read


def test_comments_move_no_line_numbers():
    assert [block.lines for block in parse("%%\na\n%%\nOne\n\nTwo <!--\n-->\n\nThree").blocks] == [
        (4, 4),
        (6, 6),
        (9, 9),
    ]


def test_a_comment_that_is_never_closed_is_read_and_named():
    parsed = parse("%% One\n\nTwo")
    assert parsed.blocks[-1].text == "Two" and "never closed" in parsed.warnings[0]


def test_links_to_the_web_keep_their_targets():
    text = "[#7](https://a.org/7), <https://b.org>, www.c.org and <a href='https://d.org'>d</a>"
    assert [target for _, target in marks(text, "url")] == [
        f"https://{x}" for x in ("a.org/7", "b.org", "www.c.org", "d.org")
    ]


def test_inline_fields():
    text = "works_for:: [[Mill]]\nborn in:: Ely\n\nShe sails [since:: 2019], in `a:: b` and std::vector."
    assert marks(text, "field") == [("Mill", "works_for"), ("Ely", "born in"), ("2019", "since")]


def test_tags_as_obsidian_knows_them():
    tags = ["हिन्दी", "📚/read", "y1984", "a_b-c", "2026/plans", "👩‍🔬"]
    assert [tag for _, tag in marks(" ".join(f"#{tag}" for tag in [*tags, "1984"]), "tag")] == tags


def test_percent_signs_in_two_paragraphs_hide_nothing():
    paragraphs = ["The magic %%time is slow.", "Ada founded the mill.", "So is %%bash here."]
    assert [block.text for block in parse("\n\n".join(paragraphs)).blocks] == paragraphs
    assert [block.text for block in parse("Shown %%one\n\ntwo%% too.").blocks] == ["Shown too."]
