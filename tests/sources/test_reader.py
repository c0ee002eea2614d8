"""Limits, settings, and parsers that hang or crash."""

import os
import signal
import time
from dataclasses import replace
from importlib import import_module

import pytest

from brain_pipeline.core.errors import BrainError, SourceFolderError
from brain_pipeline.domains.general import GENERAL
from brain_pipeline.domains.registry import BUILT_IN
from brain_pipeline.plugins import Block, Parsed, Parser
from tests.support import Workspace


def obey(file):
    print("Noise on standard output.")
    if file.data == b"hang":
        time.sleep(600)
    if file.data == b"import":
        import_module("a_missing_library")
    if file.data == b"crash":
        os.kill(os.getpid(), signal.SIGKILL)
    return Parsed([Block({b"fine": "Fine \ud800."}[file.data])])


UNRULY = replace(GENERAL, parsers=(Parser("orders", (".orders",), f"{__name__}:obey"),))


@pytest.fixture
def unruly(tmp_path, monkeypatch):
    monkeypatch.setitem(BUILT_IN, "unruly", f"{__name__}:UNRULY")
    return Workspace(tmp_path, domain="unruly")


def errors(space):
    return dict(space.table("sources").select("path", "error").iter_rows())


def test_a_parser_that_hangs_crashes_or_raises_costs_no_other_file(unruly):
    unruly.brain.set_config("sources.files", {"a.orders": {"timeout_seconds": 1}})
    unruly.build({"a.orders": "hang", "b.orders": "raise", "c.orders": "fine"})
    found = errors(unruly)
    assert "time limit of 1 s" in found["a.orders"]
    assert "orders parser failed on it (KeyError" in found["b.orders"]
    assert unruly.table("chunks")["text"].to_list() == ["Fine \ufffd."]


def test_a_missing_library_is_no_fault_of_the_file(unruly):
    with pytest.raises(BrainError, match=r"orders parser cannot be loaded .*a_missing_library.* a\.orders"):
        unruly.build({"a.orders": "import"})
    assert unruly.brain.status().snapshot is None


@pytest.mark.slow
def test_a_crash_is_tried_again_but_not_for_ever(unruly):
    unruly.write({"a.orders": "crash", "b.md": "Text."})
    for _ in range(2):
        assert unruly.build().files.failed == 1
        assert "crashed" in errors(unruly)["a.orders"] and "tries again" in errors(unruly)["a.orders"]
    unruly.build()
    assert "tries again" not in errors(unruly)["a.orders"]
    assert not unruly.build().changed


def test_raising_a_limit_reads_the_file(space):
    space.brain.update_config({"sources.max_file_mb": 2, "sources.max_text_mb": 1})
    space.build({"big.pdf": b" " * 3 * 2**20, "long.txt": "Words." + " " * 3 * 2**19})
    assert "sources.max_file_mb" in errors(space)["big.pdf"] and "sources.max_text_mb" in errors(space)["long.txt"]
    space.brain.set_config("sources.max_text_mb", None)
    space.build()
    assert space.table("chunks")["text"].to_list() == ["Words."]


def test_settings_for_some_files(space):
    space.brain.update_config({"sources.date_order": "dmy", "sources.files": {"US/*": {"date_order": "mdy"}}})
    space.build(dict.fromkeys(["us/a.md", "campus/a.md"], "---\ndate: 03/04/2026\n---\nText."))
    dates = {path: str(day) for path, day in space.table("sources").select("path", "stated_on").iter_rows()}
    assert space.brain.get_config("sources.files") == {"US/*": {"date_order": "mdy"}}
    assert dates == {"us/a.md": "2026-03-04", "campus/a.md": "2026-04-03"}


def test_ignore_rules_hold_in_any_unicode_form_and_in_inner_source_folders(space):
    ignored = "# café\ndir\\sub\\\n!\n[z-a]\n*.txt\ninner/\n".encode("cp1252")
    files = dict.fromkeys(["Prive\u0301/a.md", "a.txt", "a.md", "inner/b.txt", "inner/b.md"], "Text.")
    space.write({".gitignore": ignored, ".brainignore": "Priv\u00e9/\n"} | files)
    space.brain.add_source(space.notes / "inner")
    space.build()
    assert sorted(space.table("sources")["source_id"]) == ["inner/b.md", "notes/a.md"]
    with pytest.raises(SourceFolderError, match=r"line 2 of .*\.brainignore"):
        space.build({".brainignore": "ok\nprivate\\\n"})
