"""A user's templates began as copies of a release's, and must still render."""

import shutil
from pathlib import Path

import pytest

from tests.wiki.test_minutes import ROOF, YEAR


@pytest.mark.parametrize(
    "templates", sorted(Path(__file__).parent.glob("*/templates")), ids=lambda path: path.parent.name
)
def test_a_releases_templates_still_render(space, templates):
    shutil.copytree(templates, space.brain.path / "templates")
    space.build_wiki({"minutes.md": YEAR, "a.md": "In 1990 Ada Brennick founded Quillon Works. See [[gone]]."})
    assert "the reeds arrive" in space.page(ROOF).read_text().partition("## What the sources say")[2]
    assert "- **1990** In 1990" in space.page("People/Ada Brennick.md").read_text()
    assert "## Changed lately" in space.page("index.md").read_text()
    assert "gone" in space.page("lint.md").read_text()
