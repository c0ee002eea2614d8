"""The list of stages must be true: each stage reads only the tables, settings and code that it declares."""

from dataclasses import replace

import grimp
import pytest

from brain_pipeline.config.sections import Section
from brain_pipeline.config.settings import Config
from brain_pipeline.definitions import defs
from brain_pipeline.lake.tables import STORED_TABLES
from brain_pipeline.pipeline.options import Options
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import BUILD, PROJECTIONS, SHARED_CODE, STAGES, parents
from brain_pipeline.schema.live import LIVE_TABLES
from brain_pipeline.schema.tables import TABLES
from tests.llm_server import foundings

NOTES = {"a.md": "Ada Brennick founded Quillon Works. See [[b]] and [[gone]].", "b.md": "Ask Ada Brennick. #mill"}
HOW_AND_WHERE = {
    *("brain.id", "brain.name", "brain.sources", "brain.vault", "brain.vault_namespace", "brain.language", "sync.jobs"),
    *(f"compiler.{name}" for name in Config.model_fields["compiler"].annotation.model_fields),
}
"""These say where things lie, how fast and how far a model is asked, or what the recipe already holds."""
HANDED_IN = {"models", "domains", "sources"}
"""Stages import these for the types of their arguments."""


def test_every_name_in_the_list_exists_and_every_table_has_a_writer():
    written = {name for stage in STAGES.values() for name in stage.writes.split()}
    assert written >= TABLES.keys()
    for stage in STAGES.values():
        for name in f"{stage.reads} {stage.writes}".split():
            assert name in STORED_TABLES | LIVE_TABLES or (name[0] == "[" and name in {*written, "[recipe]"}), name
        for key in stage.settings.split():
            section, _, name = key.partition(".")
            assert not name or name in Config.model_fields[section].annotation.model_fields, key
        assert stage.asks_a_server == hasattr(stage.module, "plan")


@pytest.mark.parametrize("notes", [{}, NOTES])
def test_the_stages_write_every_table_even_if_it_is_empty(space, notes):
    space.build(notes)
    assert space.inputs.head.tables.keys() >= TABLES.keys()


@pytest.mark.parametrize("name", ["extractions", "nodes", "wiki_pages"])
def test_reading_a_table_that_was_not_declared_is_an_error(space, name):
    space.build(NOTES)
    space.write({"c.md": "More."})
    with pytest.raises(AssertionError, match=f"the stage {name} reads chunks"):
        Runner(space.folder).run(replace(STAGES[name], reads=STAGES[name].reads.replace(" chunks", "")))


def test_each_stage_declares_the_settings_that_it_reads(space, llm_server, monkeypatch):
    llm_server.attach(space.brain, extractor="llm")
    llm_server.script = foundings
    space.brain.set_config("wiki.synthesis", True)
    space.write(NOTES)
    runner, read = Runner(space.folder, Options(yes=True)), set()
    sections = {field.annotation: name for name, field in Config.model_fields.items()}

    def spy(section, name):
        if runner._stage and type(section) in sections and name in type(section).model_fields:
            read.add((runner._stage, f"{sections[type(section)]}.{name}"))
        return object.__getattribute__(section, name)

    monkeypatch.setattr(Section, "__getattribute__", spy, raising=False)
    for stage in [*BUILD, *PROJECTIONS]:
        runner.run(stage)
    assert (STAGES["contradictions"], "lint.nli_model") in read
    undeclared = [(s.name, key) for s, key in read if not {key, key.partition(".")[0]} & set(s.settings.split())]
    assert [(name, key) for name, key in undeclared if key not in HOW_AND_WHERE] == []


def test_each_stage_declares_the_code_that_it_imports():
    graph = grimp.build_graph("brain_pipeline", cache_dir=None)
    storage = {"pipeline", "lake", "journal", "snapshot", *SHARED_CODE}
    for stage in STAGES.values():
        modules = graph.find_modules_directly_imported_by(stage.module.__name__)
        imported = {name.split(".")[1] for name in modules - {"brain_pipeline.extraction.workers"}}
        assert imported - storage - HANDED_IN <= set(stage.code.split()), stage.name


def test_dagsters_lineage_and_versions_are_the_lists():
    graph = defs.get_repository_def().asset_graph
    nodes = {key.to_user_string(): graph.get(key) for key in graph.get_all_asset_keys()}
    for stage in STAGES.values():
        for asset in stage.assets if stage.name != "marts" else ["staging/stg_edges"]:
            wanted = {name for parent in parents(stage) for name in parent.assets}
            assert {key.to_user_string() for key in nodes[asset].parent_keys} - {"recipe"} == wanted
            assert nodes[asset].code_version == stage.code_version
    assert nodes["nodes"].assets_def is nodes["edges"].assets_def
    assert {key.to_user_string() for key in nodes["synced"].child_keys} == {"raw_files", "events"}


def test_a_setting_outdates_only_the_stages_that_declare_it(space):
    space.build_all(NOTES)
    space.brain.update_config({"automation.settle_seconds": 5, "compiler.concurrency": 2})
    assert space.inputs.is_settled() and space.inputs.projections_are_current()
    space.brain.set_config("neo4j.user", "other")
    assert space.inputs.is_settled()
    assert [name for name, is_current in space.brain.status().projections.items() if not is_current] == ["graph_load"]
    space.brain.set_config("brain.language", "es")
    assert not space.inputs.is_settled()
