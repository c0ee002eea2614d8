"""Notes in which an answer lies one or two links away from the words of its question."""

import pytest

from tests.support import Workspace

NOTES = {
    "films/tide.md": "# The Long Tide\n\nThe Long Tide is a 1961 film directed by Marta Okonedo. It was shot at sea.\n",
    "films/salt.md": "# Salt Harvest\n\nSalt Harvest is a 1958 film directed by Ivo Lindqvist. It won no prize.\n",
    "people/marta.md": "# Marta Okonedo\n\nMarta Okonedo grew up in Tessaly Bay, and kept bees.\n",
    "people/ivo.md": "# Ivo Lindqvist\n\nIvo Lindqvist grew up in Norrby Fell, and built clocks.\n",
    "places/bay.md": "# Tessaly Bay\n\nTessaly Bay has a lighthouse and four hundred inhabitants.\n",
    **{
        f"essays/{number}.md": f"# On {topic}\n\nA film director is born, not made, and {topic} is where it shows.\n"
        for number, topic in enumerate(["light", "sound", "editing", "casting", "costume", "weather", "money", "luck"])
    },
}


def paths(result):
    return [citation.path for citation in result.citations]


def indexed(space, files):
    space.build(files, projections=["search_index"])
    return space.brain


def shared_brain(tmp_path_factory, files, **options):
    """For a module's tests that only ask, and so need no brain each."""
    folder = tmp_path_factory.mktemp("shared")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BRAIN_HOME", str(folder / "home"))
        return indexed(Workspace(folder, **options), files)
