"""The pages that dated notes give: where things stand, histories, meetings, periods and the lists."""

import re
import shutil
import tomllib
from pathlib import Path

import pytest
import yaml

import brain_pipeline.wiki
from brain_pipeline.lint.pages import verify
from brain_pipeline.wiki.page import read_page
from brain_pipeline.wiki.site import Wiki
from tests.support import REPOSITORY, Workspace

WIKI = Path(brain_pipeline.wiki.__file__).parent
WEEKLY = "Remember to bring the roof repair ledger along."


def meeting(day, *lines, present=("Ada Brennick", "Ivo Brandvold")):
    people, said = "".join(f"- {name}\n" for name in present), "".join(f"  - {line}\n" for line in (WEEKLY, *lines))
    return f"## {day}\n\n### Present\n\n{people}\n### Notes\n\n- Roof repair\n{said}\n"


YEAR = (
    "# Minutes\n\n"
    + meeting(
        "2025-01-07", "We decided to cover the mill roof with slate.", "Ivo will order the scaffold by 2025-01-20."
    )
    + meeting("2025-02-04", "Ada: the north rafters are rotten.", present=("Ada Brennick", "Tomas Okonedo"))
    + meeting("2025-06-03", "We decided on thatch instead of slate for the roof.")
    + meeting("2025-06-10", "Ada will phone the thatcher by 2025-06-20.", "Ivo: the reeds arrive in bundles of fifty.")
)
ROOF, LAST = "Topics/Roof repair.md", "Minutes/2025-06-10 Minutes.md"


@pytest.fixture(scope="module")
def minutes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("minutes")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BRAIN_HOME", str(folder / "home"))
        space = Workspace(folder)
        space.build_wiki({"minutes.md": YEAR})
    return space


def shown(space, path):
    """A page as it reads, with each link as its text in brackets."""
    body = space.page(path).read_text().partition("\n---\n")[2]
    return re.sub(r"\[\[[^|\]]*\|([^\]]*)\]\]", r"[\1]", body)


def texts(space):
    pages = (path for path in space.folder.wiki.rglob("*.md") if path.name not in ("log.md", "lint.md"))
    return {path.relative_to(space.folder.wiki).as_posix(): path.read_text() for path in pages}


def assert_links_lead_somewhere(space):
    for path, text in texts(space).items():
        for target, block in re.findall(r"\[\[([^#|\]]+)(?:#(\^\w+))?\|", text):
            assert block in (space.folder.vault / f"{target}.md").read_text(), path


def test_a_topic_opens_with_where_it_stands_and_then_tells_its_history_newest_first(minutes):
    page = shown(minutes, ROOF)
    stands, _, history = page.partition("## History")
    assert "first named 2025-01-07, last 2025-06-10" in stands
    assert "thatch instead of slate" in stands and "roof with slate" not in stands
    assert "☐ **[Ada Brennick]** · Ada will phone the thatcher by 2025-06-20. ([2025-06-10]) · due 2025-06-20" in stands
    assert "Ivo: the reeds arrive" in stands and "overdue since 2025-01-20" in stands
    assert re.search(r"Involved:\*\* .*Ada Brennick", stands)
    assert re.findall(r"^### (.*)", history, re.M) == ["2025-06", "2025-02", "2025-01"]
    assert "with slate. · *decision*, **superseded** [2025-06-03]" in history
    assert page.count(WEEKLY) == 1
    assert_links_lead_somewhere(minutes)


def test_a_person_has_their_tasks_topics_and_attendance(minutes):
    page = shown(minutes, "People/Ivo Brandvold.md")
    stands = page.partition("## History")[0]
    assert "order the scaffold" in stands and "phone the thatcher" not in stands
    assert "**Lately:** [Roof repair] (2025-06-10)" in stands
    assert "3 meetings since 2025-01-07 · [2025-06-10] · [2025-06-03] · [2025-01-07]" in stands
    assert "[2025-06-10] · *Roof repair* · Ivo: the reeds arrive" in page


def test_each_meeting_in_a_years_file_has_a_page(minutes):
    page = shown(minutes, "Minutes/2025-02-04 Minutes.md")
    assert "**Before:** [2025-01-07]\n- **After:** [2025-06-03]" in page
    assert "(2): [Ada Brennick] · Tomas Okonedo" in page and "**Discussed:** [Roof repair]" in page
    assert "phone the thatcher" in shown(minutes, LAST).partition("## Tasks")[2]
    assert "(4): [2025-06-10] · [2025-06-03]" in shown(minutes, "Sources/Minutes.md")


def test_the_lists_and_periods_agree_with_the_brief(minutes):
    assert re.findall(r"^## (.*)", shown(minutes, "open-tasks.md"), re.M)[:2] == ["[Ada Brennick]", "[Ivo Brandvold]"]
    assert "~~We decided to cover the mill roof with slate.~~" in shown(minutes, "decisions.md")
    january = shown(minutes, "Periods/2025-01 brief.md")
    told = minutes.brain.brief(since="2025-01-01", until="2025-01-31")
    assert [item.quote for item in (*told.decided, *told.overdue)] == re.findall(
        r"(?:We decided|Ivo will).*?\.", january
    )
    assert "superseded" not in january
    index = shown(minutes, "index.md")
    assert re.findall(r"^## (.*)", index, re.M)[:2] == ["Latest: [2025-06]", "Live topics"]
    assert "## Overdue" not in index and "- **[Roof repair]** · " in index
    assert not any(re.search(r"- \[[ x]\]", text) for text in texts(minutes).values())


def test_the_example_base_lists_properties_that_pages_have(minutes):
    base = yaml.safe_load((REPOSITORY / "examples/obsidian/Decisions and tasks.base").read_text())
    pages = [read_page(text.encode(), path.rpartition("/")[2]).properties for path, text in texts(minutes).items()]
    for view in base["views"]:
        assert any({*view["order"]} - {"file.name"} <= page.keys() for page in pages), view["name"]
    decisions = [each for page in pages for each in page.get("decisions", [])]
    assert decisions == ["We decided on thatch instead of slate for the roof."]


def test_overdue_and_silent_tasks_count_from_the_latest_note(minutes):
    found = {each.kind: each.message for each in minutes.brain.lint().findings}
    assert found.keys() == {"overdue_task"}
    assert "order the scaffold" in found["overdue_task"] and "2025-01-20" in found["overdue_task"]


@pytest.mark.slow
def test_after_edits_the_pages_equal_a_clean_builds_and_few_are_rendered(space, tmp_path):
    space.build_wiki({"minutes.md": YEAR, "2025-03-01.md": "Ada Brennick is the chair of Quillon Works."})
    edits = [
        {
            "2025-07-01.md": meeting(
                "2025-07-01", "Ivo ordered the scaffold.", present=("Tomas Okonedo", "Ada Brennick")
            )
        },
        {"2025-12-01.md": "Ada Brennick stepped down as chair of Quillon Works."},
        {"minutes.md": YEAR.replace("thatch instead of slate", "moss").replace("## 2025-02-04", "## 2025-04-04")},
    ]
    for edit in edits:
        space.build_wiki(edit)
        assert verify(space.inputs.snapshot) == []
    ada = shown(space, "People/Ada Brennick.md")
    assert re.search(r"Former roles\*\*\n\n- \*\*chair\*\*, \[Quillon Works\].* until 2025-12-01", ada)
    shutil.copytree(space.notes, tmp_path / "clean/notes")
    clean = Workspace(tmp_path / "clean", "clean")
    clean.build_wiki()
    assert texts(space) == texts(clean)

    before = Wiki(space.inputs.snapshot).fingerprints()
    space.build({"2025-04-09.md": "It rained on the yard all day."})
    now = Wiki(space.inputs.snapshot).fingerprints().drop_nulls()
    changed = {path.partition("/")[2] for path in now.join(before, on="hash", how="anti")["path"]}
    assert changed == {
        "Sources/2025-04-09.md",
        "Periods/2025-04 brief.md",
        "Minutes/2025-04-04 Minutes.md",
        "Minutes/2025-06-03 Minutes.md",
    }


def test_a_long_history_folds_and_keeps_its_recent_end(space, monkeypatch):
    monkeypatch.setattr("brain_pipeline.wiki.history.DAYS_QUOTED", 30)
    space.brain.update_config({"wiki.period": "week", "brain.language": "es"})
    days = [f"2025-{month:02}-{day:02}" for month in range(1, 10) for day in (3, 10, 17, 24)]
    space.build_wiki(
        {"diary.md": "".join(f"## {day}\n\nWe gave Ada Brennick lamp {n}.\n\n" for n, day in enumerate(days))}
    )
    page = shown(space, "People/Ada Brennick.md")
    assert re.findall(r"lamp (\d+)", page.partition("## Historia")[2]) == list(map(str, range(35, 5, -1)))
    assert "### 2025-W39" in page and "> [!quote]- 2025-W08 (1)" in page
    assert "> [2025-02-10] · [2025-02-03] · [2025-01-24]" in page


def test_every_phrase_of_the_templates_has_its_spanish():
    spanish = tomllib.loads((WIKI / "phrases/es.toml").read_text())
    text = "".join(path.read_text() for path in (WIKI / "templates").iterdir())
    assert not {*re.findall(r'\bt\("([^"]+)"', text)} - spanish.keys()


def test_a_meetings_words_stay_text_on_every_page_and_in_properties(space):
    nasty = "<b>x</b> <% run %> ![x](x.png) [[Nowhere]] #tag"
    lines = f"- Roof {nasty}\n  - We decided to thank Ada Brennick {nasty}\n  - [ ] Ada Brennick will call {nasty}"
    space.build_wiki({"9999-12-31.txt": lines, "2025-01-07.txt": lines.replace("thank", "pay")})
    assert "will call" in space.page("open-tasks.md").read_text()
    for path, text in texts(space).items():
        assert not re.search(r"<b>|<%|!\[x|(?<!\\)\[\[Nowhere", text), path
