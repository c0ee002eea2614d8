import logging
import os
import pickle
import shutil
import signal
import sqlite3
import time
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest

from brain_pipeline import UsageError
from brain_pipeline.core import cluster as cluster_module
from brain_pipeline.core import cluster_worker
from brain_pipeline.core.cluster import Cluster, ClusterError
from brain_pipeline.core.fanout import ITEMS_PER_WORKER, fan_out
from brain_pipeline.core.progress import Progress
from brain_pipeline.extraction.local import names_model_files
from brain_pipeline.models.embedding import configured_embedder, sentences
from brain_pipeline.models.hub import ModelFiles
from brain_pipeline.models.names import NamesModel
from brain_pipeline.models.runtime import Encoder
from brain_pipeline.pipeline.corpus import Corpus
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import STAGES
from brain_pipeline.sources import reader
from brain_pipeline.sources.parsers import Parser, Parsers
from tests.cluster.dask_cluster import DaskCluster, free_address, kill
from tests.models import tiny, tiny_deberta
from tests.support import Workspace

pytestmark = pytest.mark.slow

NOTES = {
    **{f"{n}.md": f"# Note {n}\n\nAda Brennick founded Quillon Works {n}. we met zorblat quen.\n" for n in range(120)},
    "2026-03-02.md": "- We agreed to buy a boat.\n- Ada will call the yard.\n- The heron is back.\n",
    "c.md": "Harbour Works was founded in 1901.",
    "d.md": "Harbour Works was founded in 1910.",
    "page.html": "<html><body><article><p>Tomas Okonedo lives in Lisbon, by the river.</p></article></body></html>",
    "broken.pdf": b"%PDF-1.4 cut",
    "picture.psd": b"\x89PNG",
}


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with DaskCluster(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture
def dask(started):
    started.grow_to(2)
    return started


@pytest.fixture
def tiny_models(tmp_path, monkeypatch):
    monkeypatch.setenv("BRAIN_MODEL_CACHE", str(tmp_path / "converted"))
    tiny.write_checkpoint(tmp_path / "tagger", tagger=True)
    tiny.write_checkpoint(tmp_path / "embedder")
    config = tmp_path / "embedder/config.json"
    config.write_text(config.read_text().replace("BertForTokenClassification", "BertModel"))
    return {
        "compiler.extractor": "local",
        "compiler.names_model": str(tmp_path / "tagger"),
        "search.embedder": str(tmp_path / "embedder"),
    }


class Killing(Progress):
    """Kills a process as soon as a stage has made some progress."""

    def __init__(self, stage, process):
        self._wanted, self._process, self._stage = stage, process, ""

    def start(self, stage, total=None):
        self._stage = stage

    def advance(self, units=1):
        if self._stage.startswith(self._wanted):
            kill(self._process)


def write_wide_embedder(folder):
    """A tiny model whose vectors have the size that the statements' head takes."""
    tiny.write_checkpoint(folder, width=384)
    config = folder / "config.json"
    config.write_text(config.read_text().replace("BertForTokenClassification", "BertModel"))
    return folder


def stored_vectors(space):
    with closing(sqlite3.connect(space.folder.cache / "embeddings.sqlite")) as stored:
        return sorted(line for line in stored.iterdump() if line.startswith("INSERT"))


def test_the_workers_build_what_this_machine_would_though_one_is_killed(tmp_path, dask, tiny_models, monkeypatch):
    local, far = Workspace(tmp_path, "local"), Workspace(tmp_path, "remote")
    wide = sentences.LocalEmbedder(ModelFiles.named(str(write_wide_embedder(tmp_path / "wide")), tmp_path, ""))
    monkeypatch.setattr(sentences, "_embedder", lambda: wide)
    monkeypatch.setattr("brain_pipeline.claims.comparison.PAIRS_WORTH_A_CLUSTER", 1)
    tiny_deberta.write_checkpoint(tmp_path / "nli", alarmist=True)
    tiny_models["lint.nli_model"] = str(tmp_path / "nli")
    local.brain.update_config(tiny_models)
    local.build_all(NOTES)

    far.brain.update_config(tiny_models | {"compiler.cluster": dask.address})
    # None of these kinds of work can be done in this process now.
    monkeypatch.delattr(reader, "chunk_blocks")
    monkeypatch.delattr("brain_pipeline.extraction.rows.gather_facts")
    monkeypatch.delattr("brain_pipeline.statements.extraction.candidates")
    monkeypatch.delattr(Encoder, "outputs")
    report = far.brain.compile(progress=Killing("Reading chunks", dask.workers[0]))

    assert dask.workers[0].poll() == -signal.SIGKILL
    assert (report.files.failed, report.files.skipped, report.work_left) == (1, 1, False)
    assert "person:zorblat-quen" in far.nodes()
    assert far.table("statements").height and far.table("contradictions").height
    assert far.state() == local.state()
    assert len(stored_vectors(far)) > 120
    assert stored_vectors(far) == stored_vectors(local)


def test_what_a_worker_is_sent_needs_no_file(space, tmp_path, tiny_models):
    space.write({"a.md": "we met zorblat quen."})
    space.brain.update_config(tiny_models)
    inputs, embedder = space.inputs, configured_embedder(space.folder)
    loaded, vector = Corpus(inputs).reader.load(list(inputs.scan.sources.values())), embedder.embed(["we met"])
    names = NamesModel(names_model_files(space.folder), Progress())
    sent = pickle.dumps((Corpus(inputs).reader, loaded, embedder, names))
    for folder in ("notes", "brain", "tagger", "embedder", "converted"):
        shutil.rmtree(tmp_path / folder)

    parser, loaded, embedder, names = pickle.loads(sent)
    assert [chunk["text"] for chunk in parser.parse(loaded).chunks] == ["we met zorblat quen."]
    assert (embedder.embed(["we met"]) == vector).all()
    assert [name.label for name in names.tag("we met zorblat quen.").names] == ["PER"]


def test_the_cap_holds_with_a_cluster(space, dask, llm_server):
    llm_server.attach(space.brain, extractor="llm", max_llm_calls=2, llm_pack_tokens=1, cluster=dask.address)
    report = space.build({f"{n}.md": f"Ada Brennick set up Harrow Mill in year {n}." for n in range(5)}, yes=True)
    assert (len(llm_server.requests), report.pending_chunks) == (2, 3)
    assert space.edges("FOUNDED")


def die_once(marker, number):
    if number == 3 and not marker.exists():
        marker.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return number * 2


def test_a_task_whose_worker_dies_runs_again_and_errors_come_back(dask, tmp_path):
    cluster = Cluster(dask.address, 60)
    assert list(fan_out(partial(die_once, tmp_path / "died"), range(20), cluster)) == list(range(0, 40, 2))
    assert (tmp_path / "died").exists()
    with pytest.raises(ValueError, match="invalid literal"):
        list(fan_out(int, ["1", "x"], cluster))


class SlowToSend:
    """It arrives as the number of times that it was sent."""

    def __init__(self, work_s):
        time.sleep(work_s)
        self._sent = 0

    def __reduce__(self):
        self._sent += 1
        time.sleep(1.5 * cluster_module.POLL_S)
        return int, (self._sent,)


def test_a_result_that_is_on_its_way_when_a_wait_ends_is_fetched_once(dask):
    assert list(fan_out(SlowToSend, [0.3], Cluster(dask.address, 60))) == [1]


def test_a_worker_with_other_code_is_refused(dask, monkeypatch):
    monkeypatch.setattr(cluster_worker, "WORKERS_CODE", ("core",))
    with pytest.raises(ClusterError, match=r"another release.*Install the same"):
        list(fan_out(abs, [1], Cluster(dask.address, 60)))


def test_a_worker_with_another_release_of_a_library_is_refused(dask, tmp_path, monkeypatch):
    (tmp_path / "only_here-1.5.dist-info").mkdir()
    (tmp_path / "only_here-1.5.dist-info/METADATA").write_text("Name: only-here\nVersion: 1.5\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(cluster_worker, "LIBRARIES", [*cluster_worker.LIBRARIES, "only-here"])
    with pytest.raises(ClusterError, match=r"has only-here missing in place of 1\.5\)"):
        list(fan_out(abs, [1], Cluster(dask.address, 60)))


def test_a_plugin_that_a_worker_lacks_is_no_fault_of_the_files(space, dask, tmp_path, monkeypatch):
    (tmp_path / "only_here_parser.py").write_text("from brain_pipeline.sources.parsers.text import parse\n")
    monkeypatch.syspath_prepend(tmp_path)
    space.write({"a.odd": "Ada Brennick founded Quillon Works."})
    space.brain.update_config({"compiler.cluster": dask.address})

    def parse_with(function):
        inputs = (runner := Runner(space.folder)).inputs
        inputs.domain = replace(inputs.domain, parsers=(Parser("odd", (".odd",), function, isolated=False),))
        inputs.parsers = Parsers(inputs.domain.parsers)
        return runner.run(STAGES["parsed_chunks"]).counts

    with pytest.raises(ClusterError, match=r"plugin only_here_parser.*No module named"):
        parse_with("only_here_parser:parse")
    assert parse_with("brain_pipeline.sources.parsers.text:parse") == {"sources": 1, "chunks": 1, "failed": 0}


def test_a_plugin_that_the_workers_have_runs_there(tmp_path, dask):
    local, far = (Workspace(tmp_path, name, domain="finance") for name in ("local", "far"))
    far.brain.update_config({"compiler.cluster": dask.address})
    local.build({"bank.csv": "Date,Description,Amount\n2026-03-02,Harrow Mill,-12.50\n"})
    far.build()
    assert far.edges("PAID_TO")
    assert far.state() == local.state()


class Hiring(Progress):
    """Starts a worker when it is told that there is none."""

    def __init__(self, dask):
        self._dask, self.notes = dask, []

    def note(self, message):
        self.notes.append(message)
        self._dask.grow_to(1)


def test_a_cluster_is_waited_for_and_used_as_it_grows_and_its_loss_is_an_error_and_no_hang(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "POLL_S", 0.1)
    logged = []
    handler = logging.Handler()
    handler.emit = logged.append
    monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [handler])

    def fails_after(fault, patience_s, message):
        results = fan_out(time.sleep, [0, 60], Cluster(dask.address, patience_s))
        next(results)
        fault()
        with pytest.raises(ClusterError, match=message):
            next(results)

    with DaskCluster(tmp_path) as dask:
        dask.grow_to(0)
        progress, items = Hiring(dask), iter(range(100))
        with closing(fan_out(abs, items, Cluster(dask.address, 120, progress=progress))) as results:
            assert next(results) == 0
            assert progress.notes == [f"Waiting up to 120 s for a worker to join {dask.address}"]
            dask.grow_to(2)
            assert next(results) == 1
            assert next(items) == 1 + 2 * ITEMS_PER_WORKER

        with monkeypatch.context() as impatient:
            impatient.setattr(cluster_module, "CONNECT_S", 2)
            fails_after(lambda: dask.scheduler.send_signal(signal.SIGSTOP), 2, "stopped answering")
        dask.scheduler.send_signal(signal.SIGCONT)
        fails_after(lambda: list(map(kill, dask.workers)), 2, "no worker.*logs")
        dask.grow_to(1)
        fails_after(lambda: kill(dask.scheduler), 60, "stopped answering")
    assert not [record for record in logged if record.exc_info]


def test_an_unreachable_scheduler_is_a_clear_error(space):
    before, address = space.build({"a.md": "One."}).snapshot, free_address()
    space.brain.update_config({"compiler.cluster": address, "compiler.cluster_wait_s": 0.5})
    space.write({"b.md": "Two."})
    said = space.run("compile", expect=1)
    assert f"{address} cannot be reached" in said
    assert "brain config unset compiler.cluster" in said
    assert space.brain.status().snapshot == before


def test_a_tls_address_without_certificates_names_their_settings():
    with pytest.raises(ClusterError, match="DASK_DISTRIBUTED__COMM__TLS__CA_FILE"):
        list(fan_out(abs, [1], Cluster(free_address().replace("tcp", "tls"), 0.5)))


def test_an_address_without_a_port_is_refused(space):
    with pytest.raises(UsageError, match=r"compiler\.cluster.*tcp://"):
        space.brain.set_config("compiler.cluster", "somewhere")
