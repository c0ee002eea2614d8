import pytest

from brain_pipeline.linking.links import LinkIndex


def test_one_node_across_case_accents_and_aliases(space):
    space.build(
        {
            "jose.md": "---\ntitle: José Muñoz\naliases: [Pepe Muñoz]\n---\nHe keeps bees.",
            "1.md": "We saw Jose Munoz at the World Health Organization (WHO).",
            "2.md": "We saw JOSÉ MUÑOZ, and later Pepe Muñoz, who left the WHO.",
        }
    )
    nodes = space.nodes()
    assert set(nodes) == {"person:jose-munoz", "organization:world-health-organization"}
    assert nodes["person:jose-munoz"]["name"] == "José Muñoz"
    assert nodes["person:jose-munoz"]["aliases"] == ["Jose Munoz", "Pepe Muñoz"]
    assert [node["source_count"] for _, node in sorted(nodes.items())] == [2, 3]
    assert space.edges("ABOUT") == {("document:notes/jose.md", "person:jose-munoz")}


def test_titles_are_found_in_other_documents_but_not_in_code_or_plain_words(space):
    space.build(
        {
            "film.md": "# Gone in the Morning\n\nGone in the Morning is a 1950 film.",
            "term.md": "# Daily Notes\n\nDaily notes hold each day.",
            "图.md": "# 知识图谱\n\n一种结构。",
            "yes.md": "Él vio Gone in the Morning. I keep daily notes. 我们讨论了知识图谱的构建。",
            "no.md": "Gone in the morning, he left with his `daily notes`.",
        }
    )
    mentioned = {to for start, to in space.edges("MENTIONS") if start.endswith(("yes.md", "no.md"))}
    assert mentioned == {"work:gone-in-the-morning", "concept:daily-notes", "concept:知识图谱"}
    assert not [edge for edge in space.edges("MENTIONS") if edge[0].endswith("no.md")]
    quotes = space.table("evidence").filter(subject_id="work:gone-in-the-morning", source_id="notes/yes.md")["quote"]
    assert quotes.to_list() == ["Él vio Gone in the Morning."]


def test_namesakes_stay_apart(space):
    space.build(
        {
            "1.md": "# Lee Ward (singer)\n\nLee Ward sings.",
            "2.md": "# Lee Ward (painter)\n\nLee Ward paints.",
            "3.md": "Jordan was born in Tessaly.",
            "4.md": "Ada Brennick was born in Jordan.",
        }
    )
    assert {"person:lee-ward-singer", "person:lee-ward-painter", "person:jordan", "place:jordan"} <= set(space.nodes())
    assert ("person:ada-brennick", "place:jordan") in space.edges("BORN_IN")


def test_one_word_needs_a_second_source(space):
    space.build({"1.md": "We use Zettlr and Quarto.", "2.md": "They use Quarto."})
    assert set(space.nodes()) == {"concept:quarto"}


def test_tables_long_lists_and_footers_do_not_flood_the_graph(space):
    people = [f"Anna Sur{letter}name" for letter in "abcdefghijklmnopqrst"]
    files = {f"{n}.md": f"Entry {n}.\n\nThis page belongs to Quillon Works." for n in range(8)}
    files["table.md"] = "| who |\n|-|\n" + "".join(f"| {name} |\n" for name in people)
    files["list.md"] = "".join(f"- {name}son\n" for name in people)
    files["guests.md"] = "- Marta Okonedo\n- Ivo Brandvold\n"
    space.build(files)
    counts = {key: node["source_count"] for key, node in space.nodes().items()}
    assert counts == {"organization:quillon-works": 1, "person:marta-okonedo": 1, "person:ivo-brandvold": 1}


def test_tags_and_links_become_edges(space):
    space.build({"a.md": "---\ntags: [Bees]\nup: '[[c]]'\n---\nSee ![[b]] and [[a]]. #bees", "b.md": "", "c.txt": ""})
    assert space.edges("TAGGED") == {("document:notes/a.md", "topic:bees")}
    assert {to for _, to in space.edges("LINKS_TO")} == {"document:notes/b.md", "document:notes/c.txt"}


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("Note", "n/a/note.md"),
        ("b/note", "n/b/note.md"),
        ("../b/Note.md", "n/b/note.md"),
        ("/b/note.md", "n/b/note.md"),
        ("./missing/note.md", None),
        ("cafe", "n/Café.md"),
        ("Nickname", "n/Café.md"),
        ("pic.png", "n/pic.png"),
        ("../b/", "n/b/index.md"),
        ("nothing", None),
    ],
)
def test_link_targets(target, expected):
    sources = [(key, "t", [], "ok") for key in ("n/a/note.md", "n/b/note.md", "n/b/index.md")]
    index = LinkIndex([*sources, ("n/Café.md", "t", ["Nickname"], "ok"), ("n/pic.png", "pic", [], "skipped")])
    assert index.resolve("n/a/here.md", target) == expected


def test_an_inline_field_that_names_an_edge_type_is_that_edge(space):
    fields = "works_for:: [[Pellam Ropeworks|the works]]\nborn in:: Kestwick\nmood:: [[Calm]]"
    space.build({"Ysolde Tremaine.md": fields, "Pellam Ropeworks.md": "founded by:: [[Odile Farrant]]"})
    rows = space.brain.sql("select edge_id from edges where from_node like 'person:%' order by all")
    assert [row["edge_id"] for row in rows] == [
        "person:odile-farrant > FOUNDED > organization:pellam-ropeworks",
        "person:ysolde-tremaine > BORN_IN > place:kestwick",
        "person:ysolde-tremaine > WORKS_FOR > organization:pellam-ropeworks",
    ]
