"""Topics from agenda items, tickets and key phrases; which things earn a page; themes of dated notes."""

import polars as pl
import pytest

from brain_pipeline.extraction.lexicon import lexicon_for
from brain_pipeline.linking.topics.known import KnownNodes
from brain_pipeline.linking.topics.phrases import key_of
from brain_pipeline.schema.tables.extraction import EXTRACTIONS
from tests.support import Workspace

OPENING = (
    "### Present\n\n- Ada Brennick\n- Tomas Okonedo\n\n### Links\n\n- **Zoom Recording**: <https://example.org/{n}>"
)
FORGE = "https://example.org/mill/works/issues"
WEEKS = [
    f"- Replace the sluice gate [#41]({FORGE}/41)\n  - Ada: the oak is rotten.\n"
    "- Harvest fair stall\n  - We need a gazebo.\n  - Work on the flour dust has begun.\n",
    "- Sluice gate: oak or steel? #41\n  - Steel is cheaper.\n  - We talked about the flour dust.\n"
    "- Harvest fair stall rota\n  - Tomas takes the morning.\n",
    f"- Replace the sluice gate {FORGE}/41\n  - No objections.\n- Flour dust\n  - A PR for the flour dust is open.\n",
    "- Boiler 2 service\n  - It is booked.\n  - Tomas has a plan for the flour dust, and a PR.\n",
    "- Boiler 3 service\n  - It is booked too.\n  - Another PR is open.\n",
    "- Next steps\n  - Sweep.\n",
    "- Next steps\n  - Sweep again.\n",
]


@pytest.fixture(scope="module")
def minutes(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BRAIN_HOME", str(tmp_path_factory.mktemp("home")))
        made = Workspace(tmp_path_factory.mktemp("topics"))
        weeks = (
            f"## 2026-03-0{n}\n\n{OPENING.format(n=n)}\n\n### Agenda\n\n{text}\n" for n, text in enumerate(WEEKS, 1)
        )
        made.build({"minutes.md": "".join(weeks)})
        return made


def topics(space):
    return {key: node for key, node in space.nodes().items() if node["node_type"] == "Topic"}


def test_a_thread_keeps_one_node_as_its_wording_drifts(minutes):
    found = topics(minutes)
    gate = found["topic:replace-the-sluice-gate"]
    assert (gate["name"], gate["occasion_count"]) == ("Replace the sluice gate", 3)
    assert "Sluice gate: oak or steel?" in gate["aliases"]
    assert found["topic:harvest-fair-stall"]["occasion_count"] == 2


def test_the_template_and_one_off_items_make_no_topic(minutes):
    names = " ".join(node["name"] for node in topics(minutes).values())
    assert not [word for word in ("Present", "Links", "Agenda", "Next", "Boiler", "2026", "Ada") if word in names]


def test_the_text_under_an_item_is_about_it(minutes):
    evidence = minutes.table("evidence").filter(subject_id="topic:replace-the-sluice-gate")
    assert {"No objections.", "Steel is cheaper."} <= set(evidence["quote"])
    assert "We need a gazebo." not in evidence["quote"]
    scopes = minutes.table("mentions").filter(canonical_id="topic:replace-the-sluice-gate", role="topic")
    texts = scopes.join(minutes.table("chunks"), on="chunk_id").select("text", "char_start", "char_end").rows()
    assert sorted(text[start:end].split()[-1] for text, start, end in texts) == ["dust.", "objections.", "rotten."]


def test_a_phrase_in_lower_case_is_a_topic_and_a_generic_word_has_no_page(minutes):
    assert topics(minutes)["topic:flour-dust"]["occasion_count"] == 4
    paged = set(minutes.table("wiki_pages")["canonical_id"])
    assert {"topic:flour-dust", "topic:replace-the-sluice-gate", "person:ada-brennick"} <= paged
    assert not [key for key in paged if key.endswith((":pr", ":zoom-recording"))]


def test_the_id_of_a_thread_outlasts_a_new_wording(space):
    space.build({f"2026-04-0{n}.md": "We met.\n\n## Roof slates\n\nWe spoke.\n" for n in (1, 2)})
    space.build({f"2026-05-0{n}.md": "We met.\n\n## Roof slates order\n\nAgain.\n" for n in (1, 2, 3)})
    assert {key: node["name"] for key, node in topics(space).items()} == {"topic:roof-slates": "Roof slates order"}


def test_the_themes_of_minutes_gather_their_topics_and_are_ranked(space):
    areas = {"Quillon Works": ("Oak beams", "Gate hinges", "Paddles"), "Larch Company": ("Milk", "Cheese", "Butter")}
    space.build_wiki(
        {
            f"2026-0{month}-0{day}.md": f"## {topic}\n\nWe wrote to {firm} {'again ' * month}for the {topic.lower()}.\n"
            for offset, (firm, own) in enumerate(areas.items())
            for day, topic in enumerate(own, 1 + 3 * offset)
            for month in range(1, 3 + offset)
        }
    )
    themes = space.table("themes").sort("weight", descending=True)
    assert themes["weight"].to_list() == [9, 6]
    assert "Larch Company" in themes["name"][0] and "Quillon Works" in themes["name"][1]
    index = space.page("index.md").read_text()
    assert index.index(themes["name"][0]) < index.index(themes["name"][1])


@pytest.mark.parametrize("is_one_file", [False, True])
@pytest.mark.parametrize("firm", ["Quillon Works", "them"])
def test_a_heading_over_other_topics_is_in_no_theme_and_ties_none(space, is_one_file, firm):
    own, meetings = ("Oak beams", "Gate hinges", "Paddles"), {}
    for month in range(1, 10):
        again, outer = "again " * month, "### Lock repairs\n\nIt leaks.\n\n" if month <= 2 else ""
        level = "####" if outer else "###"
        items = "".join(f"{level} {topic}\n\nWe wrote to {firm} {again}for the {topic.lower()}.\n\n" for topic in own)
        meetings[f"2026-0{month}-01.md"] = f"## 2026-0{month}-01\n\n{outer}{items}"
    space.build_wiki({"minutes.md": "".join(meetings.values())} if is_one_file else meetings)
    assert "topic:lock-repairs" in space.table("wiki_pages")["canonical_id"]
    members = {each for each in space.table("theme_members")["canonical_id"] if each.startswith("topic:")}
    assert members == ({"topic:gate-hinges", "topic:oak-beams", "topic:paddles"} if firm != "them" else set())


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("Update from the Tide Gates group (Ada, 10 min) #41", "Tide Gates group"),
        ("Please look at #41 before the next meeting", None),
        ("#41 - Oak or steel?", "Oak or steel?"),
    ],
)
def test_a_title_is_the_words_beside_a_ticket_and_no_sentence_that_cites_one(space, line, title):
    space.write({"2026-03-01.md": f"- {line}\n  - We spoke.\n"})
    rows = space.run_stages("extractions").corpus.rows(EXTRACTIONS)["extractions"].filter(kind="item")
    assert rows.select("name", "to_key").rows() == [(title, "#41")]


@pytest.mark.parametrize(
    "name", ["Tide Gates", "Harbour Policies", "Windows/Linux", "Kubernetes.io", "Ana's Cranes", "++"]
)
def test_a_node_is_known_by_the_key_of_its_name(space, name):
    domain = space.inputs.domain
    facts = pl.DataFrame({"name": name, "canonical_id": "concept:x", "canonical_type": "Concept", "full_name": name})
    asked = facts.select(key_of(pl.col("name")))["name"]
    assert list(KnownNodes(facts, asked, domain, lexicon_for("en")).by_key) == asked.to_list()


@pytest.mark.parametrize(("hyphenated", "lines", "last_word"), [(1, 2, "post"), (2, 4, "blog-post")])
def test_a_lone_hyphenated_spelling_does_not_count_towards_a_phrase(space, hyphenated, lines, last_word):
    said = ["We read the blog post.", "We sent the blog post.", "We lost the blog-post.", "We found the blog-post."]
    space.build({f"2026-03-0{day}.md": text for day, text in enumerate(said[: 2 + hyphenated], 1)})
    assert space.table("phrase_counts").filter(key="blog-post").select("lines", "last_word").row(0) == (
        lines,
        last_word,
    )
