"""What is out of reach keeps its last content, is named, and comes back; only a confirmation lets it go."""

import errno
import os
import shutil
from contextlib import contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import pytest

from brain_pipeline.core.errors import BrainError, SourceFolderError
from brain_pipeline.lake.receipts import write_note
from brain_pipeline.pipeline.report import compile_report
from brain_pipeline.pipeline.runner import Runner
from brain_pipeline.pipeline.stages import BUILD, STAGES
from tests.support import Workspace

MARTA = "People/Marta Okonedo.md"
POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'a' * 64}\nsize 12345\n"
NOTES = {
    "a.md": "The lamp belongs to Marta Okonedo.",
    "sub/b.md": "The heron was seen by Marta Okonedo.",
    "../drive/old.md": "The kiln was cold.",
}


@pytest.fixture
def space(tmp_path):
    space = Workspace(tmp_path, vault=tmp_path / "vault")
    space.write(NOTES)
    (space.notes / "archive").symlink_to(tmp_path / "drive")
    space.build_wiki()
    return space


def build(space, files=None, **options):
    """As the job does, go on when a projection fails."""
    space.write(files or {})
    runner = space.run_stages(*(stage.name for stage in BUILD), **options)
    for name in ("wiki_pages", "lint_report"):
        with suppress(BrainError):
            runner.run(STAGES[name])
    return compile_report(runner, None)


def words(space):
    return " ".join(space.table("chunks")["text"])


def write_on(space, text="\nShe owes me a quokka.\n"):
    with space.page(MARTA).open("a") as page:
        page.write(text)
    build(space)


@contextmanager
def moved(path, to, leave=lambda path: None):
    """The path is left as it was made: a compile must neither fill it nor make it anew."""
    path.rename(to)
    leave(path)
    before = os.path.lexists(path) and path.lstat().st_size
    yield
    assert (os.path.lexists(path) and path.lstat().st_size) == before
    if os.path.lexists(path):
        path.rmdir() if path.is_dir() else path.unlink()
    to.rename(path)


def replaced(leave):
    return lambda path, aside: moved(path, aside, leave)


def evicted(path, aside):
    return moved(path, path.with_name(f".{path.name}.icloud"))


def refused(owner, name, code=errno.EACCES):
    """Permissions do not stop root, which tests may run as."""

    def refuse(path, aside):
        def call(given, *rest):
            if str(given) == str(path):
                raise OSError(code, os.strerror(code), str(given))
            return real(given, *rest)

        real = getattr(owner, name)
        path.touch()
        return patch.object(owner, name, call)

    return refuse


WAYS = {
    "a link's drive is unplugged": ("drive", moved, "kiln"),
    "a link's drive is unmounted": ("drive", replaced(Path.mkdir), "kiln"),
    "a folder cannot be listed": ("notes/sub", refused(os, "scandir"), "heron"),
    "a file cannot be read": ("notes/sub/b.md", refused(Path, "read_bytes", errno.EIO), "heron"),
    "a file is in the cloud": ("notes/sub/b.md", evicted, "heron"),
    "a file has 0 bytes": ("notes/sub/b.md", replaced(Path.touch), "heron"),
    "a file is an LFS pointer": ("notes/sub/b.md", replaced(lambda path: path.write_text(POINTER)), "heron"),
    "the vault is missing": ("vault", moved, "quokka"),
    "the vault is unmounted": ("vault", replaced(Path.mkdir), "quokka"),
    "the wiki is renamed": ("vault/Second-Brain", lambda path, _: moved(path, path.with_name("Mine")), "quokka"),
    "the wiki cannot be listed": ("vault/Second-Brain", refused(os, "scandir"), "quokka"),
    "its folder cannot be listed": ("vault/Second-Brain/People", refused(os, "scandir"), "quokka"),
    "a page has 0 bytes": (f"vault/Second-Brain/{MARTA}", replaced(Path.touch), "quokka"),
    "a page is in the cloud": (f"vault/Second-Brain/{MARTA}", evicted, "quokka"),
    "a page cannot be read": (f"vault/Second-Brain/{MARTA}", refused(Path, "read_bytes"), "quokka"),
}


@pytest.mark.slow
def test_what_is_away_is_kept_and_named_and_comes_back(space, tmp_path):
    write_on(space)
    for number, (way, (path, take_away, word)) in enumerate(WAYS.items()):
        with take_away(tmp_path / path, tmp_path / "aside"):
            report = build(space, {"new.md": f"Wombat {number} was fed by Marta Okonedo."})
            assert (len(report.away), report.work_left, report.files.removed) == (1, True, 0), way
            assert [each for each in report.warnings if "--allow-empty" in each] == [report.away[0].message], way
            assert word in words(space), way
            assert f"Wombat {number} " in words(space), way
            assert space.brain.status().away == report.away, way
            assert space.inputs.is_settled(), way
            with moved(space.folder.state, tmp_path / "state"):
                assert space.inputs.scan.away, way
                shutil.rmtree(space.folder.state, ignore_errors=True)
        if "People" in path:  # After the others, the next build shows that only one thing is away.
            assert not build(space).work_left, way
            assert not space.brain.status().away, way
            assert all(each in space.page(MARTA).read_text() for each in (f"Wombat {number} ", "quokka")), way


@pytest.mark.slow
def test_a_confirmation_lets_it_all_go_for_good(space, tmp_path):
    write_on(space)
    shutil.rmtree(tmp_path / "drive")
    for path in (space.notes / "sub/b.md", space.page(MARTA)):
        path.write_bytes(b"")
    space.page("Sources/a.md").rename(space.page("Sources/.a.md.icloud"))
    assert len(build(space).away) == 4
    with pytest.raises(BrainError, match="--strict"):
        build(space, strict=True)
    assert not build(space, allow_empty=True).work_left
    assert words(space) == NOTES["a.md"]
    assert space.page("Sources/a.md").exists()
    assert not build(space).work_left

    shutil.rmtree(space.folder.vault)
    assert build(space).away[0].cause == "the vault is missing"
    assert not build(space, allow_empty=True).work_left
    assert space.page("index.md").exists()


@pytest.mark.slow
def test_plain_deletions_and_generated_text_need_no_confirming(space):
    shutil.rmtree(space.folder.wiki)
    assert not build(space).work_left
    space.page(MARTA).write_bytes(b"")
    assert not build(space).work_left
    write_on(space)
    for path in (space.page(MARTA), space.notes / "sub/b.md", space.notes / "archive"):
        path.unlink()
    report = build(space, {"empty.md": "", ".never read.md.icloud": "bplist"})
    assert (report.work_left, report.files.removed, words(space)) == (False, 3, NOTES["a.md"])
    assert "never read.md: iCloud" in report.warnings[0]


def test_a_confirmation_counts_when_nothing_else_has_changed(space):
    space.page(MARTA).rename(space.page("People/.Marta Okonedo.md.icloud"))
    assert build(space).away
    assert not build(space, allow_empty=True).work_left
    assert space.page(MARTA).exists()


def test_a_file_that_goes_out_of_reach_after_the_scan_is_kept(space, tmp_path):
    space.write({"sub/b.md": "Edited."})
    runner = Runner(space.folder)
    assert not runner.inputs.scan.away
    with refused(Path, "read_bytes", errno.EIO)(space.notes / "sub/b.md", None):
        runner.run(STAGES["snapshot"])
    assert runner.inputs.scan.away
    assert "heron" in words(space)


@pytest.mark.slow
def test_words_that_are_no_source_count_too(space, tmp_path):
    space.page(MARTA).write_text(space.page(MARTA).read_text().replace("lamp", "quokka"))
    build(space)
    for path, take_away in ((space.folder.wiki, moved), (space.page(MARTA), replaced(Path.touch))):
        with take_away(path, tmp_path / "aside"):
            assert all(build(space).away for _ in range(2))


def test_an_empty_folder_at_which_a_drive_was_mounted_is_away(space):
    write_note(space.folder.state / "mounts.json", {"mounts": [str(space.notes / "sub")]})
    (space.notes / "sub/b.md").unlink()
    assert "not mounted" in build(space).away[0].cause


@pytest.mark.slow
def test_a_new_parser_waits_for_what_is_away(space, tmp_path):
    def stamps():
        return {version.partition("-")[2] for version in space.table("sources")["version_id"]}

    with moved(tmp_path / "drive", tmp_path / "aside"):
        space.brain.set_config("sources.timeout_seconds", 77)
        assert build(space, reread=True).away
        assert ("kiln" in words(space), len(stamps())) == (True, 2)
    assert not space.inputs.is_settled()
    build(space)
    assert len(stamps()) == 1


@pytest.mark.slow
def test_a_wiki_waits_to_move_until_it_is_whole_and_may_be_followed(space, tmp_path):
    write_on(space)
    page = space.page(MARTA)
    space.brain.set_config("brain.vault_namespace", "Elsewhere")
    for take_away, path in ((evicted, page), (moved, space.folder.vault)):
        with take_away(path, tmp_path / "aside"):
            assert build(space).away
            assert "quokka" in words(space)
    assert not build(space).work_left
    space.folder.wiki.rename(space.folder.vault / "Renamed")
    assert "called Renamed" in build(space).away[0].cause
    space.brain.set_config("brain.vault_namespace", "Renamed")
    assert not build(space).work_left
    assert "quokka" in space.page(MARTA).read_text()


@pytest.mark.slow
def test_the_files_in_a_zip_stay_while_it_is_away(space, tmp_path):
    archive = Path(shutil.make_archive(space.notes / "export", "zip", tmp_path / "drive"))
    space.build()
    for take_away in (evicted, replaced(Path.touch)):
        with take_away(archive, tmp_path / "aside"):
            assert [each.path for each in space.build().away] == [str(archive)]
            assert words(space).count("kiln") == 2


def test_ignore_rules_that_are_away_stop_the_compile(space):
    space.write({"..brainignore.icloud": "bplist"})
    with pytest.raises(SourceFolderError, match="brainignore"):
        space.build()
