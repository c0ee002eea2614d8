import unicodedata

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_pipeline.core.budget import count_tokens, pack, shorten
from brain_pipeline.core.terms import terms
from brain_pipeline.search.index.graph import name_key
from brain_pipeline.search.index.nodes_builder import name_keys
from tests.search.notes import NOTES, paths, shared_brain

TYPED = {
    "图谱": "我们今天讨论了知识图谱的构建方法。",
    "猫在哪里": "我的猫很胖。",
    "ｶﾀｶﾅ": "これはカタカナの練習です。",
    "DEC-0054": "The queue was chosen in DEC-0054.",
    "dec-0055": "The cache was chosen in DEC-0055, and dec 0054 is another thing.",
    "src\\lib\\retry.ts": "The back-off lives in src/lib/retry.ts for now.",
    "lib/wait.ts": "The timer lives in src/lib/wait.ts for now.",
    unicodedata.normalize("NFD", "Eclesiastés"): "El libro de Eclesiastés trata de la vida.",
    "cancion": "Esa canción se escribió en invierno.",
    "اسبوع": "هذا ملخص الأُسبوع الماضي.",
    "مدرسه": "زرنا البيت والمدرسة.",
    "2031": "الموعد ٢٠٣١",
    "C++": "It is written in C++ throughout.",
    "C#": "It is written in C# throughout.",
    "running": "She runs daily.",
    "cooperate": "We co\u00adoperate.",
    'zebrafish AND ("unclosed: *': "A zebrafish regrows its fins.",
    "most active this week": "Ana was the most active this week.",
    "most active last week": "Bodil was the most active last week.",
    "to be or not to be": "To be, or not to be.",
}
LONG = {
    f"long/{number}.md": f"# Log {number}\n\n{'The weather held all day. ' * 30}The otter came at dusk. "
    f"{'Nothing else was seen. ' * 30}Ada Brennick founded Quillon Works.\n"
    for number in range(30)
}


@pytest.fixture(scope="module")
def brain(tmp_path_factory):
    typed = {f"typed/{number}.md": text for number, text in enumerate(TYPED.values())}
    return shared_brain(tmp_path_factory, NOTES | LONG | typed | {"Q3 sluice-plan.md": "# Repairs\n\nIn spring."})


@pytest.mark.parametrize(("number", "question"), list(enumerate(TYPED)))
def test_words_are_found_as_people_type_them(brain, number, question):
    assert paths(brain.query(question))[0] == f"typed/{number}.md"


def test_a_file_is_found_by_its_name(brain):
    assert paths(brain.query("sluice plan")) == ["Q3 sluice-plan.md"]
    assert paths(brain.query("places/bay.md"))[0] == "places/bay.md"


@given(st.text("aB1 -_./:+#@\\'"))
def test_ascii_text_has_the_same_terms_beside_other_scripts(text):
    assert terms(f"{text} 猫", "en") == [*terms(text, "en"), "猫"]


@given(st.lists(st.text("aB1 -.'+#(é猫") | st.text("a.+ ").map("The ".__add__)))
def test_names_have_the_same_keys_in_the_index_as_in_a_question(names):
    assert name_keys(pl.Series(names, dtype=pl.String)).to_list() == list(map(name_key, names))


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("es", "cantar cantábamos cantabamos cantáis"),
        ("fr", "chanter chantée chantees"),
        ("pt", "informar informação informacoes"),
        ("hu", "ház házból hazrol"),
        ("pl", "dom domów"),
    ],
)
def test_an_ending_is_stemmed_with_or_without_its_accent(language, forms):
    assert len(set(terms(forms, language))) == 1


def test_stems_follow_the_language():
    assert terms("cantábamos", "es-MX") == terms("cantar", "es") != terms("cantábamos", "en")
    assert terms("Häuser", "de") == terms("haus", "de")
    assert terms("running", "sw") == ["running"]


@settings(max_examples=30)
@given(st.text(st.characters(), min_size=1).filter(str.strip), st.sampled_from(["auto", "wiki", "graph", "keyword"]))
def test_no_question_is_refused(brain, text, mode):
    brain.query(text, mode=mode, explain=True)
    assert "typed/16.md" in paths(brain.query(f"{text} zebrafish", mode="keyword", k=100))


@settings(max_examples=30)
@given(st.integers(1, 300) | st.integers(1, 12_000), st.sampled_from(["otter", "Ada Brennick", "图谱"]))
def test_the_budget_is_never_passed(brain, budget, question):
    result = brain.query(question, budget=budget)
    shown = [text for each in result.citations for text in (each.path, each.title, each.text, *each.relations)]
    shown += (entity.name for entity in (*result.entities, *result.related))
    assert sum(map(count_tokens, shown)) <= result.tokens <= budget
    assert result.citations or (budget < 20 and "budget" in result.message)


def test_a_larger_budget_gives_more_of_each_passage(brain):
    results = [brain.query("otter", budget=budget) for budget in (150, 1999, 2000, 8000, 8001)]
    assert [result.detail for result in results] == ["summary", "summary", "standard", "standard", "full"]
    summary, _, standard, _, full = (result.citations[0] for result in results)
    assert all("The otter came at dusk." in each.text for each in (summary, standard, full))
    assert len(summary.text) < len(standard.text) <= len(full.text) and "…" not in full.text
    assert (standard.relations, full.relations) == ([], ["Ada Brennick FOUNDED Quillon Works"])


@given(st.lists(st.text()), st.integers(0, 60), st.integers(0, 3))
def test_packing_keeps_order_and_budget(texts, budget, overhead):
    packed = pack(texts, budget, overhead=overhead)
    assert sum(count_tokens(text) + overhead for text in packed) <= budget
    assert all(whole.startswith(text.removesuffix("…")) for text, whole in zip(packed, texts, strict=False))


def test_text_is_cut_between_words():
    assert shorten("the otter swam upstream", 5) == "the otter swam…"
    assert pack([["a long form of it", "short"]], 2) == ["short"]
