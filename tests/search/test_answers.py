import pytest

from brain_pipeline.core.budget import count_tokens
from brain_pipeline.models.llm import ConsentNeeded
from brain_pipeline.search.answers import checked_claims
from tests.llm_server import Reply
from tests.search.notes import NOTES, indexed
from tests.support import run_program

QUESTION = "Where did the director of The Long Tide grow up?"


@pytest.fixture
def brain(space, llm_server):
    llm_server.attach(indexed(space, NOTES))
    return space.brain


def test_the_answer_is_written_from_the_citations_alone_and_paid_for_once(brain, llm_server):
    llm_server.script = lambda request: "In Tessaly Bay [2]. She won an award [7]."
    assert brain.query(QUESTION, answer=False).answer is None
    with pytest.raises(ConsentNeeded):
        brain.query(QUESTION)
    result = brain.query(QUESTION, k=2, yes=True)
    assert result.answer == "In Tessaly Bay [2]." and "passage 7" in result.warnings[0]
    assert brain.query(QUESTION, k=2) == result
    (request,) = llm_server.requests
    assert all(citation.text in request.text for citation in result.citations) and "Lindqvist" not in request.text
    assert brain.query("qwzxvbk").answer is None and len(llm_server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "warning"),
    [(Reply("bad key", status=401), "wrote no answer"), ("NO ANSWER", "no answer in"), ("In Paris.", "cited no")],
)
def test_without_a_usable_reply_the_passages_are_the_result(brain, llm_server, reply, warning):
    llm_server.script = lambda request: reply
    result = brain.query(QUESTION, yes=True)
    assert result.answer is None and result.citations and warning in result.warnings[0]


def test_the_answer_counts_against_the_budget(brain, llm_server):
    llm_server.script = lambda request: "She grew up by the sea [1]. " * 100
    result = brain.query(QUESTION, budget=300, yes=True)
    assert count_tokens(result.answer) + sum(count_tokens(each.text) for each in result.citations) <= 300
    assert result.answer.endswith("[1].") and "cut short" in result.warnings[0]


@pytest.mark.parametrize(
    ("reply", "kept", "faults"),
    [
        ("A [1]. B [1, 2].", "A [1]. B [1][2].", 0),
        ("A. [1-2]\nB [2][2]", "A. [1][2]\nB [2]", 0),
        ("A [2][9]. B [0]. C [1].", "A [2]. C [1].", 2),
        ("A [1]. And more.", "A [1].", 1),
        ("In 1961 [1]. In 1961 [2].", "In 1961 [1]. In 1961 [2].", 1),
    ],
)
def test_each_marker_is_checked(reply, kept, faults):
    claims, found = checked_claims(reply, ["It was made in 1961.", "She kept bees."], "When?")
    assert ("".join(claims), len(found)) == (kept, faults)


@pytest.mark.slow
def test_the_program_prints_passages_paths_and_batches(space, tmp_path):
    indexed(space, NOTES)
    printed = run_program("query", QUESTION, "--explain", "--brain", space.brain.path).stdout
    assert "[1] films/tide.md" in printed and "films/tide.md -> Marta Okonedo -> people/marta.md" in printed
    (tmp_path / "questions.txt").write_bytes("\ufefflighthouse\r\n\r\nqwzxvbk\r\n".encode())
    found, nothing = space.run("query", "--batch", tmp_path / "questions.txt", "-k", "1")
    assert (found["citations"][0]["path"], found["answer"], nothing["citations"]) == ("places/bay.md", None, [])
    assert "empty" in space.run("query", " ", expect=2)


def test_the_llm_sees_days_and_statuses(space, llm_server):
    brain = indexed(space, {"2026-03-02.md": "We decided to move invoicing to Paddle.\n"})
    llm_server.attach(brain)
    llm_server.script = lambda request: "To Paddle [1]."
    brain.query("where is invoicing?", as_of="2026-09-01", yes=True)
    sent = llm_server.requests[-1].body["messages"][-1]["content"]
    assert "(2026-03-02, standing)" in sent and "Today: 2026-09-01" in sent
