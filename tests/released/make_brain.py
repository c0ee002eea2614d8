"""Packs a small brain that the installed product made, with one of all that a user cannot make again.

docs/upgrading.md says how a release records one.
"""

import os
import runpy
import sys
import tarfile
import tempfile
from pathlib import Path

from brain_pipeline import Brain

NOTES = {
    "mills/Harrow.md": "# Harrow history\n\nOdile Varga set up Harrow Mill. It grinds spelt for Tomas Reinholt.\n",
    "mills/Fenwick.md": "# Fenwick history\n\nTomas Reinholt set up Fenwick Mill. He learned from Odile Varga.\n",
    "mills/Sedge.txt": "Petra Lindqvist set up Sedge Mill.\n\nIts wheel is made of larch.\n",
    "letters.md": "A parcel came from Odie Millwright. See [[Lost ledger]] and [[Missing map]].\n",
    "choir.md": "The choir is led by Jonas Albrecht.\n",
    "ferry.md": "The ferry is steered by Jonas Albrecht.\n",
    "stock.csv": "grain,sacks\nspelt,12\nrye,7\n",
}
EVENT = {
    "source": "task",
    "ref": "T-7",
    "action": "completed",
    "at": "2026-03-02T09:00:00Z",
    "text": "Oiled the sluice",
}
OWN_PAGE = "Our own page says that the weir hides a lamprey.\n"


def make(folder, server):
    brain = Brain.init(folder, models=False, settings={"brain.timezone": "UTC"})
    server.attach(brain, extractor="llm")
    for path, text in NOTES.items():
        (file := folder / "raw/inbox" / path).parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8")
    brain.compile(yes=True)

    wiki = Path(brain.status().wiki)
    _edit(wiki / "People/Odile Varga.md", lambda text: text + "\nShe keeps a tame jackdaw.\n")
    _edit(wiki / "Sources/Harrow history.md", lambda text: text + "\nThe roof needs new shingles.\n")
    _edit(wiki / "People/Tomas Reinholt.md", lambda text: text.replace("# Tomas Reinholt", "# Tomas the tall"))
    (wiki / "Weir.md").write_text(OWN_PAGE, encoding="utf-8")
    brain.merge("Odile Varga", "Odie Millwright")
    brain.split("Jonas Albrecht", sources=["ferry.md"], name="Jonas the ferryman")
    brain.dismiss(*(found.finding_id for found in brain.lint().findings if "Lost ledger" in found.message))
    brain.add_events([EVENT])
    brain.remember("Flour is delivered on Thursdays.")
    brain.compile()
    brain.snapshot("released")

    brain.remember("The granary key hangs behind the barometer.")  # No snapshot has this one.
    brain.set_config("compiler.llm_api_base", None)


def _edit(page, change):
    page.write_text(change(page.read_text(encoding="utf-8")), encoding="utf-8")


def pack(folder, archive):
    def anonymous(member):
        member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
        return member

    for path in folder.rglob("*"):
        assert path.is_dir() or os.fsencode(folder.parent) not in path.read_bytes(), f"{path} holds an absolute path"
    with tarfile.open(archive, "w:xz") as packed:
        packed.add(folder, folder.name, filter=anonymous)


if __name__ == "__main__":
    # By its path, because the package `tests` may be that of the release's own checkout.
    scripted = runpy.run_path(str(Path(__file__).parent.parent / "llm_server.py"))
    with tempfile.TemporaryDirectory() as temporary, scripted["LlmServer"]() as llm_server:
        os.environ |= {"BRAIN_HOME": f"{temporary}/home", "OPENAI_API_KEY": "sk-test-key"}
        make(Path(temporary, "mills"), llm_server)
        pack(Path(temporary, "mills"), sys.argv[1])
