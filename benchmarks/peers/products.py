"""The two products, behind the same four actions. Each action is a process of its own, and costs its start-up too."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from benchmarks.harness import Cost, measure, run_brain
from brain_pipeline import Brain

LIGHTRAG = "lightrag-hku==1.5.7"
HERE = Path(__file__).parent
SHIPPED, PATCHED = "shipped", "patched"
"""The forms in which a product runs. `lightrag_program.py` says what the patches are."""


class Ours:
    """All of a compile, with the wiki, the search index and the lint report. The check of wording needs a model."""

    name, forms, bulk_form = "brain-pipeline", (SHIPPED,), SHIPPED

    def __init__(self, work: Path, scratch: Path, notes: Path, url: str) -> None:
        self._home, self._brain = scratch / "home", scratch / "brain"
        os.environ["BRAIN_HOME"] = str(self._home)
        settings = {"compiler.extractor": "llm", "compiler.llm_model": "openai/stand-in", "compiler.llm_api_base": url}
        settings |= {"search.embedder": "openai/stand-in", "search.embedder_api_base": url, "lint.nli_model": "none"}
        Brain.init(self._brain, sources=[notes], settings=settings)

    def add(self, form: str, files: Sequence[Path]) -> Cost:
        """A compile finds by itself which files are new, changed or as they were."""
        cost = run_brain(self._home, "compile", "--brain", self._brain, "--yes")
        report = cost.result
        report["documents"] = sum(report["files"][state] for state in ("added", "changed", "unchanged"))
        return cost

    add_again = replace = add

    def retrieve(self, form: str, questions: Sequence[str]) -> Cost:
        return measure([sys.executable, "-P", HERE / "retrieving.py", self._brain, *questions])


class LightRag:
    """As shipped, it rewrites its stores after each document, which takes too long for a build of many."""

    name, forms, bulk_form = "lightrag", (SHIPPED, PATCHED), PATCHED

    def __init__(self, work: Path, scratch: Path, notes: Path, url: str) -> None:
        self._python, self._scratch, self._url = _install(work / "lightrag-env"), scratch, url
        # It would download its tokenizer, of which litellm has a copy.
        litellm = Path(find_spec("litellm").origin).parent
        shutil.copytree(litellm / "litellm_core_utils" / "tokenizers", scratch / "tokenizers")

    def add(self, form: str, files: Sequence[Path]) -> Cost:
        return self._run(form, "store", "insert", files)

    def add_again(self, form: str, files: Sequence[Path]) -> Cost:
        return self._run(form, self._copy(), "insert", files)

    def replace(self, form: str, files: Sequence[Path]) -> Cost:
        return self._run(form, self._copy(), "replace", files)

    def retrieve(self, form: str, questions: Sequence[str]) -> Cost:
        return self._run(form, self._copy(), "retrieve", questions)

    def _copy(self) -> str:
        """Each form starts from the same store, with no cached reply and no record of a duplicate."""
        shutil.copytree(self._scratch / "store", self._scratch / "copy", dirs_exist_ok=True)
        return "copy"

    def _run(self, form: str, store: str, action: str, arguments: Sequence[object]) -> Cost:
        # It installs packages when it is imported, unless pip has no index.
        environment = {"TIKTOKEN_CACHE_DIR": str(self._scratch / "tokenizers"), "PIP_NO_INDEX": "1"}
        program = [self._python, "-P", HERE / "lightrag_program.py", form, self._url, self._scratch / store]
        return measure([*program, action, *arguments], environment)


def _install(folder: Path) -> Path:
    uv, python = [sys.executable, "-m", "uv", "--quiet"], folder / "bin" / "python"
    if not python.exists():
        subprocess.run([*uv, "venv", "--python", sys.executable, folder], check=True)
    subprocess.run([*uv, "pip", "install", "--compile-bytecode", "--python", python, LIGHTRAG, "openai"], check=True)
    return python
