"""The tutorial's commands work, and print what its prose relies on. Scores and counts are free to change."""

import re

import pytest

from tests.tutorial import follow, pasted

EXPECTED = {
    r"brain compile": r"16 added",
    r"brain brief": r"Decided.*sawmill.*superseded.*Done.*Priya will send.*Tomas Okonedo; due 2026-04-10.*b9374f22",
    r"brain query.*100$": r"^\[1\] project/2026-04-04.*estate sawmill",
    r"brain query.*--as-of": r"^\[1\] project/2026-03-14(?!.*sawmill).*Wexcombe Boatyard",
    r"brain lint": r"1793.*1821",
    r"brain tasks.*Ada": r"second pump.*Ada Brennick",
    r"brain tasks.*Tomas": r"measure the sills.*done on 2026-04-09",
    r"brain sql.*marts\.tasks": r"Ada Brennick\W+open.*Priya Raman\W+done.*Tomas Okonedo\W+done",
    r"brain sql.*marts\.role_holders": r"Marta Lindqvist\W+treasurer\W+2026-04-04.*Priya Raman",
}


def check(outputs):
    for command, expected in EXPECTED.items():
        [output] = [output for typed, output in outputs.items() if re.match(command, typed)]
        assert re.search(expected, " ".join(output.split())), f"{command}\n{output}"


def test_the_page_shows_what_it_speaks_of():
    check(pasted())


@pytest.mark.models
def test_a_reader_who_follows_it_gets_the_same(tmp_path):
    check(follow(tmp_path))
