import json
from datetime import date

import networkx
import polars as pl
import pytest

from brain_pipeline.core.errors import UsageError
from brain_pipeline.periods.edge_claims import EdgeClaim
from brain_pipeline.periods.timeline import periods_of
from brain_pipeline.periods.wording import Phase, Wording
from tests.support import Workspace

NOTES = {
    "2021-05-01.md": "Tom Weller is the chair of the Harbour Committee. Maren Oakhurst works for Brindle Foundry Ltd.",
    "2022-01-10.md": "Ivo Brandt is an employee of the Harbour Committee. "
    "Odile Marsh is an employee of the Harbour Committee.",
    "2025-07-23.md": "Nora Quill takes over as chair of the Harbour Committee.",
    "2026-06-10.md": "Maren Oakhurst left Brindle Foundry Ltd yesterday. Maren Oakhurst now works for Sable Optics.",
    "2026-08-01.md": "Osric Dunn was elected chair of the Harbour Committee in 2015.",
    "undated.md": "Wren Hale was elected treasurer of the Harbour Committee.",
}
PERIODS = """select a.name, b.name as of, label, valid_from::text, valid_until::text, has_ended
    from edge_periods join edges using (edge_id)
    join nodes a on a.canonical_id = from_node join nodes b on b.canonical_id = to_node order by edge_id, ordinal"""


def periods(space, person):
    return [tuple(row.values())[1:] for row in space.brain.sql(PERIODS) if row["name"] == person]


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harbour")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BRAIN_HOME", str(folder / "home"))
        space = Workspace(folder)
        space.build(NOTES)
    return space


def test_a_successor_ends_the_period_before_hers_and_a_recollection_ends_no_later_one(harbour):
    assert periods(harbour, "Osric Dunn") == [("Harbour Committee", "chair", "2015-01-01", "2021-05-01", True)]
    assert periods(harbour, "Tom Weller") == [("Harbour Committee", "chair", None, "2025-07-23", True)]
    assert periods(harbour, "Nora Quill") == [("Harbour Committee", "chair", "2025-07-23", None, False)]
    assert not periods(harbour, "Ivo Brandt")[0][-1] and not periods(harbour, "Odile Marsh")[0][-1]


def test_leaving_ends_on_the_day_that_the_words_give(harbour):
    assert periods(harbour, "Maren Oakhurst") == [
        ("Brindle Foundry Ltd", None, None, "2026-06-09", True),
        ("Sable Optics", None, None, None, False),
    ]


def test_an_undated_note_gets_no_day(harbour):
    assert periods(harbour, "Wren Hale") == [("Harbour Committee", "treasurer", None, None, False)]


@pytest.mark.slow
def test_someone_who_comes_back_has_two_periods_whatever_the_order_of_arrival(space):
    space.build({"2024-01-01.md": "Maren Oakhurst joined Brindle Foundry Ltd."})
    space.build({"2022-01-01.md": "Maren Oakhurst left Brindle Foundry Ltd."})
    space.build({"2020-01-01.md": "Maren Oakhurst joined Brindle Foundry Ltd."})
    assert [row[2:] for row in periods(space, "Maren Oakhurst")] == [
        ("2020-01-01", "2022-01-01", True),
        ("2024-01-01", None, False),
    ]


def test_as_of_a_day_only_what_was_stated_by_then_and_held_then_is_shown(harbour):
    def chairs(as_of):
        items = harbour.brain.neighbors("Harbour Committee", as_of=as_of).items
        return {item.name: p.valid_until for item in items for p in item.periods if p.label == "chair"}

    assert chairs(None) == {"Osric Dunn": date(2021, 5, 1), "Tom Weller": date(2025, 7, 23), "Nora Quill": None}
    assert chairs("2023-01-01") == {"Tom Weller": None}
    assert chairs(date(2026, 1, 1)) == {"Nora Quill": None}
    spine = harbour.brain.spine("Harbour Committee", depth=1, as_of="2021-06-01")
    assert {item.name for group in spine.groups for item in group.items} == {
        "Tom Weller",
        "Wren Hale",
        "2021-05-01",
        "undated",
    }
    with pytest.raises(UsageError, match="Write a day"):
        chairs("spring")


def test_exports_carry_periods_and_take_a_day(harbour, tmp_path):
    harbour.brain.export(tmp_path, format="graphml")
    tom = networkx.read_graphml(tmp_path / "graph.graphml").edges["person:tom-weller", "organization:harbour-committee"]
    assert (tom["roles"], tom["valid_until"], tom["has_ended"], "valid_from" in tom) == (
        "chair",
        "2025-07-23",
        True,
        False,
    )
    assert json.loads(tom["periods"])[0]["label"] == "chair"

    harbour.brain.export(tmp_path, as_of="2021-06-01")
    assert set(pl.read_parquet(tmp_path / "edge_periods.parquet")["label"]) == {"chair", "treasurer", None}
    assert "Nora" not in "".join(pl.read_parquet(tmp_path / "evidence.parquet")["quote"].drop_nulls())
    with pytest.raises(UsageError, match="as of a day"):
        harbour.brain.export(tmp_path, tables="chunks", as_of="2021-06-01")


@pytest.mark.parametrize(("article", "is_replaced"), [("the", True), ("an", False)])
def test_a_role_that_is_not_known_to_have_one_holder_goes_by_its_wording(article, is_replaced):
    def claim(name, year):
        quote = f"{name} is {article} editor of the Harbour Gazette."
        return EdgeClaim(name, name, "gazette", "editor", Wording(Phase.HOLDS), date(year, 1, 1), "note", quote)

    first, second = periods_of([claim("Tom Weller", 2021), claim("Nora Quill", 2025)])
    assert (first.has_ended, second.has_ended) == (is_replaced, False)
