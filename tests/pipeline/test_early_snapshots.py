import dagster as dg
import pytest

from brain_pipeline.config.registry import brain_home
from brain_pipeline.core.progress import Progress
from brain_pipeline.pipeline import early_snapshots
from brain_pipeline.resources.instance import open_instance
from tests.models import tiny, tiny_deberta
from tests.support import Workspace

NOTES = {
    f"2026-03-{day:02}.md": f"we met zorblat quen in tess. The heron{day} flew.\n\nDecision: we buy {day} boats.\n"
    for day in range(1, 9)
}


class Watcher(Progress):
    """Looks at the brain from outside, each time that a snapshot is announced."""

    def __init__(self, space):
        self.space, self.seen = space, []

    def note(self, message):
        status, read = self.space.brain.status(), self.space.table("chunks").drop_nulls("recipe_id")
        found = self.space.brain.query("heron1", mode="keyword").citations[0].path
        documents = [path for path in self.space.pages() if "2026-03" in path and "Sources" in path]
        assert (found, len(documents)) == ("2026-03-01.md", len(NOTES))
        assert status.running.seconds_left is not None
        assert self.space.table("statements").height == read.height
        self.seen.append((status.pending_chunks, sorted(day.day for day in read["stated_on"])))


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("BRAIN_MODEL_CACHE", str(tmp_path / "converted"))
    monkeypatch.setattr(early_snapshots, "BYTES_WORTH_A_FORECAST", 0)
    monkeypatch.setattr(early_snapshots, "FIRST_WAVE_CHARS", 150)
    tiny.write_checkpoint(tmp_path / "tagger", tagger=True)
    return {"compiler.extractor": "local", "compiler.names_model": str(tmp_path / "tagger")}


@pytest.mark.slow
def test_a_long_compile_publishes_keywords_then_the_newest_notes_and_ends_as_one_pass_does(space, settings, tmp_path):
    space.write(NOTES)
    report = space.brain.compile(settings=settings, progress=(watcher := Watcher(space)))
    assert watcher.seen == [(8, []), (6, [7, 8])]
    assert (report.files.added, report.work_left, space.brain.status().running) == (8, False, None)
    with open_instance(brain_home()) as instance:
        checked = instance.all_logs(instance.get_runs()[0].run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    assert {event.step_key for event in checked} == {"make_snapshot"}

    at_once = Workspace(tmp_path, "other", space.notes)
    at_once.brain.update_config(settings)
    at_once.build_wiki()
    assert (space.state(), space.pages()) == (at_once.state(), at_once.pages())
    assert not space.brain.compile().changed


def test_one_that_stops_part_way_leaves_its_work_pending_and_the_next_goes_on(space, settings, tmp_path):
    space.write(NOTES)
    (weights := tmp_path / "tagger/model.safetensors").rename(tmp_path / "aside")
    report = space.brain.compile(settings=settings)
    assert (report.work_left, report.pending_chunks) == (True, 8)
    assert any("stopped part-way" in warning and "model.safetensors" in warning for warning in report.warnings)

    (tmp_path / "aside").rename(weights)
    assert not space.build().work_left
    assert "person:zorblat-quen" in space.nodes()


def test_the_first_snapshot_compares_no_claims_of_sources_that_wait(space, settings, tmp_path):
    tiny_deberta.write_checkpoint(tmp_path / "nli", alarmist=True)
    years = ("a", 1901), ("b", 1910)
    space.write(NOTES | {f"{name}.md": f"# Quillon Works\n\nIt was founded in {year}." for name, year in years})
    (weights := tmp_path / "tagger/model.safetensors").rename(tmp_path / "aside")
    assert space.brain.compile(settings=settings | {"lint.nli_model": str(tmp_path / "nli")}).pending_chunks
    assert space.table("contradictions").is_empty()
    (tmp_path / "aside").rename(weights)
    space.build()
    assert space.table("contradictions").height == 1
