import io
import json
import sys
from types import SimpleNamespace

import pytest

from brain_pipeline.cli.progress import LogProgress, showing_progress
from brain_pipeline.core import forecast as forecast_module
from brain_pipeline.core import progress as progress_module


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(progress_module, "time", clock)
    return clock


def test_a_log_gives_the_time_left_soon_and_then_once_a_minute(clock, capsys):
    progress = LogProgress()
    progress.start("Reading", 7200)
    for clock.now in range(1, 7201):
        progress.advance()
    progress.start("Linking")
    clock.now += 100
    progress.advance()

    lines = capsys.readouterr().err.splitlines()
    assert lines[:2] == ["Reading (7,200)", "Reading: 6 of 7,200, about 2 h 0 min left"]
    assert "Reading: 3,621 of 7,200, about 60 min left" in lines
    assert lines[-2:] == ["Reading: 7,161 of 7,200, about 39 s left", "Linking"]
    assert len(lines) < 130


def test_a_slow_start_does_not_count_against_the_pace(clock, capsys):
    progress = LogProgress()
    progress.start("Reading", 50)
    for clock.now in range(20, 45):
        progress.advance()
    assert capsys.readouterr().err.splitlines()[1:] == ["Reading: 21 of 50, about 29 s left"]


@pytest.mark.parametrize(("terminal", "shown"), [("xterm", "about 10 s left"), ("dumb", "Reading (3)")])
def test_any_terminal_shows_progress(clock, monkeypatch, terminal, shown):
    screen = type("Screen", (io.StringIO,), {"isatty": lambda self: True})()
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setenv("TERM", terminal)
    monkeypatch.setenv("COLUMNS", "100")
    with showing_progress() as progress:
        progress.start("Reading", 3)
        progress.advance()
        clock.now = 10
        progress.advance()
    assert shown in screen.getvalue()


def test_the_whole_estimate_follows_the_pace_of_this_machine(clock, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr(forecast_module, "time", clock)
    forecast = forecast_module.Forecast(LogProgress(), file := tmp_path / "progress.json")
    forecast.expect([("read", 95), ("link", 50), ("read", 100)])
    forecast.enter("read")
    forecast.start("Reading", 195)
    assert capsys.readouterr().err == "Reading (195), about 4 min left\n"
    for clock.now in range(1, 96):  # It takes twice as long as expected.
        forecast.advance()
    state = json.loads(file.read_text())
    assert (state["step"], state["done"], state["seconds_left"]) == ("Reading", 95, 100 + 2 * 150)
