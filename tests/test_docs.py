import re
from urllib.parse import unquote

import pytest
from typer.main import get_command

from brain_pipeline.cli.main import build_app
from tests.reference_pages import PAGES, render
from tests.support import REPOSITORY

MANUAL = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md")), *REPOSITORY.glob("examples/*/README.md")]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_generated_pages_are_current(page):
    assert page.read_text(encoding="utf-8") == render(page), "run `make reference`"


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / unquote(name) if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_each_command_that_a_page_shows_exists_with_its_options():
    program, text = get_command(build_app()), "\n".join(page.read_text(encoding="utf-8") for page in MANUAL)
    shown = [*re.findall(r"`brain ([a-z][^`]*)`", text), *re.findall(r"^(?:\$ )?brain ([a-z][^#\n]*)", text, re.M)]
    assert len(shown) > 100
    for line in shown:
        command, words = program, line.split()
        while words and words[0].isalpha() and hasattr(command, "commands"):
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        options = {"--help", *(name for parameter in command.params for name in parameter.opts)}
        assert set(re.findall(r"--[a-z][a-z-]*", line)) <= options, line


def test_the_readme_leads_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", MANUAL[0].read_text(encoding="utf-8")))
    assert linked == {page.name for page in REPOSITORY.glob("docs/*.md")}
