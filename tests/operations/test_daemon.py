import os
import socket
from urllib.parse import urlsplit

import pytest

from tests.operations.daemon import running_ui, wait_for
from tests.support import run_program

pytestmark = [pytest.mark.daemon, pytest.mark.skipif(os.name != "posix", reason="uses a process group")]


def test_a_dropped_file_gets_its_wiki_page(space, capfd):
    space.brain.set_config("automation.settle_seconds", 0)
    space.build_all({"a.md": "A letter came from Marta Okonedo."})
    with running_ui() as ui:
        space.write({"Dropped.md": "The parcel was sent by Ivo Brennick."})
        assert "already running" in run_program("ui", expect=2).stderr
        (page,) = wait_for(lambda: list(space.folder.wiki.rglob("Dropped.md")))
        assert "Ivo Brennick" in page.read_text()
        assert space.brain.check().problems == []  # It waits for the run to end.
        ui.terminate()
        assert ui.wait(120) == 0
        with socket.socket() as probe:
            assert probe.connect_ex(("127.0.0.1", urlsplit(ui.url).port)) != 0
    assert "DEBUG" not in capfd.readouterr().err
