import math
from collections import Counter
from datetime import UTC, date, datetime

import pytest

from brain_pipeline import UsageError
from brain_pipeline.core.terms import terms
from brain_pipeline.search.capitals import typed_names
from tests.search.notes import NOTES, indexed, paths, shared_brain
from tests.support import Workspace

TWO_HOPS = "Where was the director of the film The Long Tide born?"


@pytest.fixture(scope="module")
def brain(tmp_path_factory):
    return shared_brain(tmp_path_factory, NOTES)


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    notes = {
        "work/a.md": "---\ntags: [río]\ndate: 2020-03-01\n---\nan otter\n",
        "work/deep/b.md": "an otter #rio/delta\n",
        "c.txt": "Dr. Marta Okonedo saw an otter.\n",
    }
    return shared_brain(tmp_path_factory, notes)


def test_a_hop_finds_the_passage_that_shares_no_word_with_the_question(brain):
    assert paths(brain.query(TWO_HOPS, k=2)) == ["films/tide.md", "people/marta.md"]
    assert paths(brain.query(TWO_HOPS, k=2, without="rank")) == ["films/tide.md", "people/marta.md"]
    assert "people/marta.md" not in paths(brain.query(TWO_HOPS, k=20, without="graph"))


def test_a_comparison_gets_both_chains(brain):
    found = paths(brain.query("Whose director was born first, The Long Tide or Salt Harvest?", k=4))
    assert set(found) == {"films/tide.md", "films/salt.md", "people/marta.md", "people/ivo.md"}


def test_hops_need_no_titles_and_no_capitals(space):
    brain = indexed(space, {f"{n}.md": text.partition("\n\n")[2] for n, text in enumerate(NOTES.values())})
    assert paths(brain.query("where was the director of salt harvest born", k=2, mode="graph")) == ["1.md", "3.md"]


def test_a_capitalised_word_without_a_node_is_a_hop(space):
    notes = {
        "play.md": "# Harvest\n\nHarvest is a play by Okonedo.\n",
        "life.md": "At seven, Okonedo left for the coast.\n",
        **{
            f"{crop}.md": f"The harvest of {crop} is late.\n"
            for crop in ("rye", "oats", "hops", "flax", "kale", "peas")
        },
    }
    brain = indexed(space, notes)
    assert paths(brain.query("Where did the writer of Harvest grow up?", k=2)) == ["play.md", "life.md"]


@pytest.mark.parametrize(
    ("question", "names"),
    [
        ("Who sang Hello Love in the USA? Tell me.", ["Hello Love", "USA"]),
        ("¿Dónde nació Íñigo Núñez?", ["Íñigo Núñez"]),
        ("Who Wrote Harvest?", []),
        ("WHO WROTE HARVEST", []),
        ("the iPhone", []),
    ],
)
def test_only_capitals_by_choice_mark_a_name(question, names):
    assert typed_names(question) == names


def test_a_link_is_a_hop(space):
    notes = {"plan.md": "The zebrafish budget is in [[q3|the sheet]].\n", "q3.md": "Four thousand in all.\n"}
    assert paths(indexed(space, notes).query("zebrafish budget", mode="graph")) == ["plan.md", "q3.md"]


def test_explain_gives_each_stage_and_the_path(brain):
    result = brain.query(TWO_HOPS, k=2, explain=True)
    direct, hopped = (citation.explanation for citation in result.citations)
    assert set(result.explanation.stages_ms) == {"filter", "keyword", "graph", "rank"}
    assert direct.path == [] and direct.stages["keyword"] > 0 and "tide" in direct.terms
    assert [(step.from_path, step.via, step.to_path) for step in hopped.path] == [
        ("films/tide.md", "Marta Okonedo", "people/marta.md")
    ]
    assert hopped.stages["graph"] > hopped.stages["rank"] == 0


def test_keyword_scores_are_bm25(space):
    texts = ["otter otter heron", "otter reed reed reed reed", "heron", "reed"]
    brain = indexed(space, {f"{number}.txt": text for number, text in enumerate(texts)})
    counts = [Counter([*terms(text, "en"), "its path"]) for text in texts]
    usual = sum(each.total() for each in counts) / len(counts)
    idf = math.log(1 + (4 - 2 + 0.5) / (2 + 0.5))
    expected = {
        f"{number}.txt": sum(
            idf * 2.2 * own[term] / (own[term] + 1.2 * (0.25 + 0.75 * own.total() / usual))
            for term in ("otter", "heron")
        )
        for number, own in enumerate(counts[:3])
    }
    scores = {citation.path: citation.score for citation in brain.query("otters herons", mode="keyword").citations}
    assert scores == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("question", "strategy"),
    [
        ("Who is Marta Okonedo?", "wiki"),
        ("marta okonedo", "wiki"),
        (TWO_HOPS, "graph"),
        ("¿Dónde creció Marta Okonedo?", "graph"),
        ("keeping bees", "hybrid"),
    ],
)
def test_auto_routes_by_what_the_graph_knows(brain, question, strategy):
    assert brain.query(question).strategy == strategy


def test_wiki_gives_the_page_and_then_the_evidence(space):
    space.build_all(NOTES | {"z.md": "An okonedo is no marta, okonedo or not, marta.\n"})
    result = space.brain.query("Marta Okonedo")
    assert paths(result) == ["people/marta.md", "films/tide.md", "z.md"]
    (entity,) = result.entities
    assert "Marta Okonedo" in (space.folder.vault / entity.page).read_text(encoding="utf-8")
    assert {"The Long Tide", "Tessaly Bay"} <= {related.name for related in result.related}
    assert "names nothing" in space.brain.query("bees", mode="wiki").warnings[0]


def test_a_name_that_many_share_lists_a_few_that_pass_the_filter(space):
    notes = {f"{number}/README.md": f"Ask Dr. Marta Okonedo about tank {number}.\n" for number in range(12)}
    brain = indexed(space, notes)
    result = brain.query("readme")
    assert len(result.entities) == 10
    assert [(each.name, each.passages) for each in result.related] == [("Marta Okonedo", 12)]
    result = brain.query("readme", paths="11")
    assert [each.id for each in result.entities] == [each.node_id for each in result.citations] != []


@pytest.mark.parametrize(
    "question",
    ["Which verses are cited together with Ecclesiastes 9:5?", "¿Qué versículos se citan junto con Eclesiastés 9:5?"],
)
def test_verses_cited_together_come_from_the_graph(tmp_path, question):
    notes = {
        "a.md": "The dead know nothing (Eccl. 9:5), as Ps. 146:4 and John 11:11 agree.\n",
        "b.md": "Compare Ec 9:5 with Psalm 146:4.\n",
        "alone.md": "Read Ecclesiastes 9:5 again.\n",
        "decoy.md": "Which verses are cited together with Ecclesiastes 5:9? Genesis 1:1 is.\n",
    }
    brain = indexed(Workspace(tmp_path, domain="tj"), notes)
    result = brain.query(question)
    assert result.strategy == "graph"
    assert [(each.id, each.passages) for each in result.related] == [("verse:19:146:4", 2), ("verse:43:11:11", 1)]
    assert set(paths(result)[:2]) == {"a.md", "b.md"} and paths(result)[2] == "alone.md"
    about = brain.query("what does Sal. 146:4 teach?")
    assert about.strategy == "wiki" and set(paths(about)[:2]) == {"a.md", "b.md"}


def test_words_that_a_cut_parts_still_count_together(space):
    parted = "## One\n\nan otter swam by\n\n## Two\n\nthe {} stood open all of that day\n"
    notes = {"a.md": parted.format("door"), "b.md": parted.format("sluice"), "c.md": "a sluice", "d.md": "one sluice"}
    found = indexed(space, notes).query("otter sluice").citations
    assert next(each.path for each in found if "otter" in each.text) == "b.md"


def test_one_long_document_does_not_fill_the_result(space):
    book = "".join(f"## Part {number}\n\nThe otter dives.\n\n" for number in range(9))
    assert "note.md" in paths(
        indexed(space, {"book.md": book, "note.md": "An otter dives here too.\n"}).query("otter", k=2)
    )


def test_nothing_relevant_is_empty_and_says_so(brain):
    for question in (
        "qwzxvbk",
        "what is the qwzxvbk of the plomptrix?",
        "?!",
        "pension tax rules for weather pilots abroad",
    ):
        result = brain.query(question)
        assert (result.citations, result.confidence) == ([], 0) and "Nothing" in result.message


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"paths": "work/*"}, {"work/a.md", "work/deep/b.md"}),
        ({"paths": ["*.txt", "deep"]}, {"c.txt", "work/deep/b.md"}),
        ({"tags": "#Río"}, {"work/a.md", "work/deep/b.md"}),
        ({"tags": "rio/delta"}, {"work/deep/b.md"}),
        ({"tags": "ri"}, set()),
        ({"kinds": "text"}, {"c.txt"}),
        ({"kinds": "memory"}, set()),
        ({"node_types": "person"}, {"c.txt"}),
        ({"until": date(2020, 3, 1)}, {"work/a.md"}),
        ({"since": "2020-03-01", "until": datetime(2020, 3, 1, 9, tzinfo=UTC)}, {"work/a.md"}),
        ({"since": date(2020, 3, 2), "paths": "work"}, {"work/deep/b.md"}),
        ({"paths": "none", "without": "filter"}, {"work/a.md", "work/deep/b.md", "c.txt"}),
    ],
)
def test_filters(varied, filters, expected):
    assert set(paths(varied.query("otter", **filters))) == expected


def test_a_hop_keeps_to_the_filter(brain):
    assert all(path.startswith("films/") for path in paths(brain.query(TWO_HOPS, paths="films")))


@pytest.mark.parametrize(
    ("question", "options", "remedy"),
    [
        (" \n", {}, "Say what"),
        ("bees", {"k": 0}, "1 or more"),
        ("bees", {"budget": -1}, "1 or more"),
        ("bees", {"mode": "magic"}, "auto, wiki"),
        ("bees", {"mode": "vector"}, "search.embedder"),
        ("bees", {"without": "luck"}, "filter, keyword"),
        ("bees", {"without": ["keyword", "vector"]}, "Leave keyword"),
        ("bees", {"node_types": "Dragon"}, "Person"),
        ("bees", {"since": "Monday"}, "2026-03-02"),
        ("bees", {"since": date(2021, 1, 1), "until": date(2020, 1, 1)}, "Swap"),
    ],
)
def test_wrong_usage_names_its_remedy(brain, question, options, remedy):
    with pytest.raises(UsageError, match=remedy):
        brain.query(question, **options)
