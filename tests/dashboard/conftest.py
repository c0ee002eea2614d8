"""The dashboard in headless Chromium. Every test also holds that it raised no error and asked no other server."""

import shutil
from contextlib import ExitStack, contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.dashboard.support import DESKTOP
from tests.server.minutes import MINUTES
from tests.server.support import serving
from tests.support import Workspace

PATIENCE_MS = 120_000
"""Some steps wait for a whole compile."""


@pytest.fixture(scope="session")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "install Chromium, such as with `apt-get install chromium`"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def page(browser):
    """Name it after `api`, so that it closes first."""
    page, faults = browser.new_page(viewport=DESKTOP, locale="en-US", timezone_id="America/Los_Angeles"), []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def api(space):
    with serving(space.brain) as api:
        yield api


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Serves a brain that several tests read, and none changes. `prepare` takes its folder and returns the brain."""

    @contextmanager
    def serve(prepare):
        folder = tmp_path_factory.mktemp("shared")
        with ExitStack() as running:
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("BRAIN_HOME", str(folder / "home"))
                api = running.enter_context(serving(prepare(folder)))
            yield api

    return serve


@pytest.fixture(scope="session")
def harbour(shared):
    def prepare(folder):
        space = Workspace(folder, "harbour")
        space.build_all(MINUTES)
        return space.brain

    with shared(prepare) as api:
        yield api
