from datetime import date

import pytest

from brain_pipeline.lint.contradictions.compatibility import can_both_hold, read_wording
from tests.models import tiny_deberta

BUILT = {
    "a.md": "The bridge at Tessaly Ford was built in 1993.",
    "b.md": "The bridge at Tessaly Ford was built in 1957.",
    "c.md": "# Quillon Works\n\nWe went there twice. It was founded in 1901.",
    "d.md": "Quillon Works was founded in 1910.",
    "e.md": "The church at Tessaly Ford was built in 1650. Marie Halloran left Quillon Works in 1910.",
}


@pytest.fixture
def judged(space, tmp_path, monkeypatch):
    monkeypatch.setenv("BRAIN_MODEL_CACHE", str(tmp_path / "converted"))
    tiny_deberta.write_checkpoint(tmp_path / "nli", alarmist=True)
    space.brain.update_config({"lint.nli_model": str(tmp_path / "nli")})
    return space


def contradictions(space):
    return {tuple(found.paths): found for found in space.brain.lint().findings if found.kind == "contradiction"}


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Ada was born in 1950.", "She was born in 1951.", False),
        ("Ada works for Quillon.", "Ada has never worked for Quillon.", False),
        ("Ada owns 3 boats.", "Ada owns 4 boats.", False),
        ("Ada nació en 1950.", "Ada nació en 1951.", False),
        ("Ada lives in Rome.", "Ada lives in Oslo.", False),
        ("Tessaly Works ranked Ada first.", "Ada was ranked last.", False),
        ("Ivo Brandvold designed the hull.", "Ada was designed by Tomas Okonedo.", False),
        ("Ivo was at the first voyage, in May.", "Ada's first voyage was in June.", False),
        ("Ada's crew includes two cooks.", "Ada has a crew with no cooks.", False),
        ("Filmed by Ivo, Tomas, and Marta, it lasts an hour.", "Ada lasts two hours.", False),
        ("Ivo painted Ada's boat red.", "Ada is painted blue.", True),
        ("Ada's father was born in Rome in 1900.", "Ada was born in Rome in 1950.", True),
        ("Ivo was born in Rome.", "Ada was born in Oslo.", True),
        ("The barn of Ada is red.", "The boat of Ada is blue.", True),
        ("In 2019 Ada was the chair.", "In 2024 Ada was the treasurer.", True),
        ("Ada lives in Rome.", "Ada now lives in Oslo.", True),
        ("Ada lives in Rome.", "Ada no longer lives in Rome.", True),
        ("Ada was founded by Ivo.", "Ada was founded by Tomas.", True),
        ("Ada founded Quillon Works.", "Ada founded Tessaly Mills.", True),
        ("Ada speaks French.", "Ada speaks Dutch.", True),
    ],
)
def test_which_claims_can_both_hold(one, other, expected):
    first, second = (read_wording(sentence, "Ada", None, "en") for sentence in (one, other))
    assert can_both_hold(first, second) == can_both_hold(second, first) == expected


@pytest.mark.parametrize("name", ["What If", "Love Until Noon", "Who Knows?"])
def test_the_words_of_a_name_are_no_cues(name):
    one, other = (read_wording(f"{name} is a {kind} film.", name, None, "en") for kind in ("silent", "sound"))
    assert one.is_claim
    assert not can_both_hold(one, other)


def test_notes_of_different_days_may_differ_on_what_changes():
    def can(*sentences):
        return can_both_hold(
            *(read_wording(text, "Ada", date(2026, 1, 1 + n), "en") for n, text in enumerate(sentences))
        )

    assert can("Ada lives in Rome.", "Ada lives in Oslo.")
    assert not can("Ada was born in Rome.", "Ada was born in Oslo.")


def test_a_finding_shows_both_quotes_on_its_pages_and_is_dismissed_for_good(judged):
    judged.build_wiki(BUILT)
    found = contradictions(judged)
    assert set(found) == {("a.md", "b.md"), ("c.md", "d.md")}
    bridge = found["a.md", "b.md"]
    assert [quote.text for quote in bridge.quotes] == [BUILT["a.md"], BUILT["b.md"]]
    showing = {path.rpartition("/")[2] for path, text in judged.pages().items() if bridge.finding_id in text}
    assert showing == {"a.md", "b.md", "Tessaly Ford.md"}
    assert not judged.brain.lint().skipped

    judged.brain.dismiss(bridge.finding_id)
    assert set(contradictions(judged)) == {("c.md", "d.md")}
    (judged.notes / "a.md").unlink()
    judged.build_wiki({"moved.md": BUILT["a.md"] + " It is grey."})
    assert set(contradictions(judged)) == {("c.md", "d.md")}
    assert bridge.finding_id not in str(judged.pages())
    judged.brain.dismiss(bridge.finding_id, undo=True)
    judged.build_wiki()
    assert judged.brain.lint().findings[0].paths == ["b.md", "moved.md"]
    assert judged.brain.lint().findings[0].is_new


def test_a_run_judges_only_so_many_and_the_next_goes_on(judged):
    judged.brain.update_config({"lint.max_pairs": 1})
    assert "1 pairs of claims have not been compared" in judged.build(BUILT).warnings[0]
    assert "lint.max_pairs" in judged.brain.lint().skipped[0].reason
    assert not judged.inputs.is_settled()
    judged.build()
    assert len(contradictions(judged)) == 2
    assert judged.inputs.is_settled()


def test_a_model_that_cannot_be_loaded_is_reported_and_stops_nothing(space, tmp_path):
    (tmp_path / "empty").mkdir()
    space.brain.update_config({"lint.nli_model": str(tmp_path / "empty")})
    assert "config.json" in space.build(BUILT).warnings[0]
    assert "lint.nli_model none" in space.brain.lint().skipped[0].reason


def test_single_valued_relations_and_properties_need_no_model(space):
    person = '{"id": "person:ivo", "type": "Person", "name": "Ivo", "properties": {"born": "%s"}}\n'
    space.build_wiki(
        {
            "1.md": "Marie Halloran was born in Warsaw. Marie Halloran founded Quillon Works.",
            "2.md": "Marie Halloran was born in Paris. Marie Halloran founded Tessaly Mills.",
            "3.md": "Ada Brennick was born in Wexcombe. Wexcombe is a town in Norway.",
            "4.md": "Ada Brennick was born in Norway.",
            "a.graph.jsonl": person % "1950",
            "b.graph.jsonl": person % "1950-01-02",
            "c.graph.jsonl": person % "1951",
        }
    )
    assert set(contradictions(space)) == {("1.md", "2.md"), ("b.graph.jsonl", "c.graph.jsonl")}
    page = space.page("People/Ivo.md").read_text()
    assert "**Born:** 1950-01-02 ([[" in page
    assert "· 1951 ([[" in page
