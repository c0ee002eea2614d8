"""The side-by-side benchmark, but for LightRAG itself."""

import json

from benchmarks.peers.__main__ import saved_figures
from benchmarks.peers.stand_in import StandIn
from benchmarks.peers.trial import Trial

NOTE = "# Quillon Mill\n\nThe miller Ada Brennick met Ivo Marsh in Harrow. He left.\n"


def test_the_stand_in_gives_both_products_the_same_facts(space, server):
    stand_in = StandIn(server.url)
    server.script = lambda request: stand_in.answer(request.body)["choices"][0]["message"]["content"]
    space.build({"a.md": NOTE}, yes=True)
    ours = stand_in.take_counts()
    stand_in.answer({"model": "any", "messages": [{"content": f"---Input Text---\n```\n{NOTE}\n```\n"}]})
    theirs = stand_in.take_counts()
    assert (ours["names"], ours["relations"]) == (theirs["names"], theirs["relations"]) == (4, 2)
    assert len(space.edges("RELATED_TO")) == 2 and space.table("rejects").is_empty()


def test_saved_figures_serve_only_the_same_trial(tmp_path):
    trial, other = (Trial([{"title": "A", "text": text}], [], ["Who?", "Why?"], 1) for text in ("one", "two"))
    (path := tmp_path / "lightrag.json").write_text(json.dumps({"setup": trial.setup}))
    assert saved_figures(path, trial) and saved_figures(path, other) is None
