"""Plugins, domains in TOML, and conflict policies."""

import json
import sys

import pytest

from brain_pipeline.core.errors import BrainError, UsageError
from brain_pipeline.domains.registry import installed_domains, named_domain
from brain_pipeline.plugins import Document, Domain
from tests.support import Workspace, run_program

BIRDS = """
from brain_pipeline.plugins import Block, Domain, NodeFact, NodeSpec, Parsed, Parser, Problem

def parse(file):
    return Parsed([Block.of_record(f"Saw a {name}", {"name": name}) for name in file.text([]).split()])

def birds(document, chunk, names):
    for span, record in chunk.records():
        yield NodeFact(record["name"], "Bird", span, id=f"bird:{record['name']}")

def count(tables):
    yield Problem("tally", "info", f"{tables['nodes'].filter(node_type='Bird').height} birds")

BIRDS = Domain("birds", "Birds.", (NodeSpec("Bird", "A bird."),), (), rules=(birds,), checks=(count,),
               parsers=(Parser("sightings", (".seen",), "bird_plugin:parse"),))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a package with an entry point on the path, as pip would."""
    info = tmp_path / "site" / "bird_plugin-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: bird-plugin\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[brain_pipeline.domains]\nbirds = bird_plugin:BIRDS\n")
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setenv("PYTHONPATH", str(info.parent))

    def write(code):
        (info.parent / "bird_plugin.py").write_text(code)
        sys.modules.pop("bird_plugin", None)

    yield write
    sys.modules.pop("bird_plugin", None)


def test_a_plugins_hooks_run_and_run_again_when_it_changes(install, tmp_path):
    install(BIRDS)
    space = Workspace(tmp_path, domain="birds")
    space.build({"pond.seen": "heron coot"})
    assert set(space.nodes()) == {"bird:heron", "bird:coot"}
    assert space.table("lint_findings").filter(kind="tally")["message"].item() == "2 birds"
    install(BIRDS.replace('id=f"bird:', 'id=f"bird:wild-'))
    space.build()
    assert set(space.nodes()) == {"bird:wild-heron", "bird:wild-coot"}
    install(BIRDS.replace('NodeFact(record["name"]', 'NodeFact(record["kind"]  '))
    with pytest.raises(BrainError, match=r"rule birds of the domain birds failed on notes/pond\.seen"):
        space.build()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import no_such_library", "no_such_library"),
        ("BIRDS = 3", "is no Domain"),
        (BIRDS.replace("rules=(birds,)", "rules=(lambda *_: [],)"), "module's own function"),
        (BIRDS.replace("rules=", "hubs=('Fish',), rules="), "hubs refers to Fish"),
        (BIRDS.replace('(".seen",)', '(".seen")'), "endings of the sightings parser"),
    ],
    ids=["import", "type", "lambda", "unsound", "endings"],
)
def test_a_plugin_that_fails_to_load_is_reported(install, code, cause):
    install(code)
    with pytest.raises(UsageError, match=rf"birds \(bird-plugin 1\.0\) failed to load.*{cause}"):
        named_domain("birds")
    assert [domain.name for domain in installed_domains() if domain.error] == ["birds"]


def test_a_hooks_mistake_is_named():
    document = Document("notes/a.md", "a.md", "file", "markdown", "A", "en", [], [], {}, None, [])
    domain = Domain("birds", "", (), (), rules=(lambda *_: ["heron"],), document_id=lambda _: 1 / 0)
    with pytest.raises(BrainError, match=r"notes/a\.md.*gave a str"):
        domain.apply_rules(document, None, [])
    with pytest.raises(BrainError, match=r"notes/a\.md.*ZeroDivisionError"):
        domain.node_of(document)


def test_the_program_lists_domains(install):
    install("1 / 0")
    done = run_program("domains", "--json")
    assert {"general", "tj", "finance", "birds"} <= {domain["name"] for domain in json.loads(done.stdout)}
    assert "ZeroDivisionError" in done.stderr


PARTS = r"""
extends = "general"

[nodes.Part]
description = "A numbered part of the mill."
pattern = 'P-\d+'
properties = { made = "date", wood = "text" }
conflict = "POLICY"

[nodes.Room]
terms = ["Stone Floor", "Loft"]

[edges.KEPT_IN]
from = ["Part"]
to = ["Room"]
phrases = ["is kept in"]
single_valued = true
conflict = "POLICY"
"""


def declare(tmp_path, text):
    (tmp_path / "parts.toml").write_text(text)
    return Workspace(tmp_path, domain=str(tmp_path / "parts.toml"))


def record(**properties):
    return json.dumps({"id": "part:p-1", "type": "Part", "name": "P-1", "properties": properties})


@pytest.mark.parametrize(
    ("policy", "rooms", "properties"),
    [
        ("merge", {"room:loft", "room:stone-floor"}, {"made": "1890-05-02", "wood": "elm"}),
        ("override", {"room:stone-floor"}, {"wood": "elm"}),
        (
            "flag",
            {"room:loft", "room:stone-floor"},
            {"made": "1890-05-02", "wood": "elm", "conflicting": {"wood": ["oak", "elm"]}},
        ),
    ],
)
def test_a_declared_domain_under_each_conflict_policy(tmp_path, policy, rooms, properties):
    space = declare(tmp_path, PARTS.replace("POLICY", policy))
    space.build(
        {
            "a.md": "---\ndate: 2026-02-01\n---\nP-1 is kept in the stone floor. Ada Brennick says so.",
            "b.md": "---\ndate: 2026-01-01\n---\nP-1 is kept in the Loft.",
            "1.graph.jsonl": record(made="1890-05-02", wood="oak"),
            "2.graph.jsonl": record(made="1890"),
            "3.graph.jsonl": record(wood="elm"),
        }
    )
    nodes = space.nodes()
    assert nodes["room:stone-floor"]["name"] == "Stone Floor" and "person:ada-brennick" in nodes
    assert {room for _, room in space.edges("KEPT_IN")} == rooms
    assert json.loads(nodes["part:p-1"]["properties"]) == properties
    assert space.table("lint_findings").filter(kind="contradiction").height == (2 if policy == "flag" else 0)
    assert space.table("rejects").filter(reason="overridden").height == (policy == "override")


def test_sensitive_edges_are_flagged_by_default():
    edges = named_domain("general").edges
    assert (edges["BORN_IN"].policy, edges["FOUNDED"].policy) == ("flag", "merge")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[nodes.Part", "not valid TOML"),
        ("[nodes.Part]\ncolour = 1", r"nodes\.Part\.colour: no such key"),
        ("[nodes.Part]\nconflict = 'fight'", "'merge', 'override' or 'flag'"),
        ("[nodes.Part]\npattern = '('", r"nodes\.Part\.pattern"),
        ("[nodes.Part]\nfolder = '../out'", "one plain name"),
        ("[edges.IN]\nto = ['Room']", "IN refers to Room"),
        ("extends = 'nothing'", "no such domain"),
    ],
)
def test_a_mistake_in_a_declared_domain_is_named(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        declare(tmp_path, text)
