"""Where the package's files are.

`assets/`, `resources/` and `dbt/` stand at the top of the repository. A wheel has them inside the package, and a
checkout has symbolic links to them there, unless it was made without links, as on Windows.
"""

from pathlib import Path

PACKAGE = Path(__file__).parent.parent
AT_THE_TOP = {"assets": "assets", "resources": "resources", "dbt_project": "dbt"}
"""Each one's name inside the package, and at the top of the repository."""


def package_path(name: str) -> Path:
    """A folder or file of the package."""
    if name in AT_THE_TOP and not (PACKAGE / name).is_dir():
        return PACKAGE.parent / AT_THE_TOP[name]
    return PACKAGE / name


def import_path() -> list[str]:
    """The folders that hold the package's modules."""
    return list(dict.fromkeys(map(str, [PACKAGE, package_path("assets").parent])))
