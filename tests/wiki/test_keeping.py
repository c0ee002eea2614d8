"""No word on a page is lost, its file stays as private as it was, and generated text is never evidence."""

import shutil
import stat

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from brain_pipeline.sources.wiki_copies import persons_part
from brain_pipeline.wiki.page import NOTES_HINT, Page, PageText, compose, read_page
from brain_pipeline.wiki.page_files import put_page, retire_page
from tests.wiki.test_round_trip import FILE, IVO, MARTA, MORE, NOTES, edit, reformatted

WORD = "quokka"
WAYS = [
    *("{}", " {} ", "\n{}\n", "\n\n{}\n\n", " # she's my {}", ' #"{}"', "\n#{}\n", "\n  # {}\n", "# {}\n", "{}: 1\n"),
    *("a: {}\n", ", {}", '", "{}', "&{} ", "!!{} ", "| # {}\n  ", "<<: {{title: {}}}\n", "? title\n: {}\n", "- {}\n"),
    *("title: {}\n", "tags: [{}]\n", "human_edited: {}\n", "---\n{}\n", "{} -->", "<!-- brain:notes {} -->\n", "## {}"),
]
NOISE = st.text(" \t\n\r\u2028#:-'\"[]{},&!|>%<\\?é", max_size=4)
INSERTIONS = st.sampled_from(WAYS).map(lambda way: way.format(WORD)) | st.tuples(NOISE, NOISE).map(f" {WORD} ".join)
NAMES = st.text("aé #'\":&", min_size=1, max_size=6)
PAGES = st.builds(
    lambda name, aliases, body: Page(
        {"title": name, "n": 5, "aliases": aliases, "tags": ["t"]}, body, "Notes", NOTES_HINT
    ),
    NAMES,
    st.lists(NAMES, max_size=2, unique=True),
    st.sampled_from(["# A\n\nText.\n", "```\n## Notes\n```\n"]),
)


def refresh_and_retire(path):
    """What compiles do to a page as its sources change and go."""
    for body in ("New.\n", "Newer.\n"):
        put_page(path, Page({"title": body.strip(), "tags": ["other"]}, body))
    retire_page(path, lambda written: Page({}, "Gone.\n"))
    return path.read_text(encoding="utf-8") if path.exists() else ""


@settings(max_examples=400)
@given(PAGES, st.booleans(), st.integers(0, 1000), st.booleans(), INSERTIONS)
@example(Page({"title": "a"}, "Text.\n"), False, 3, True, " # she's my quokka")
def test_any_insertion_at_any_place_is_still_on_disk(tmp_path_factory, page, is_reformatted, place, at_end, words):
    text = compose(page, "a.md", PageText())[0].decode()
    text = reformatted(text) if is_reformatted else text
    places = [n for n in range(len(text) + 1) if not at_end or "\n" in text[max(n - 1, 0) : n + 1]]
    place, path = places[place % len(places)], tmp_path_factory.getbasetemp() / "a.md"
    path.write_bytes((text[:place] + words + text[place:]).encode())
    assert WORD in refresh_and_retire(path)


def test_an_untouched_page_is_refreshed_and_removed(tmp_path):
    put_page(path := tmp_path / "a.md", Page({"title": "No. #1 & co!"}, "Text.\n", "Notes", NOTES_HINT))
    (tmp_path / "other").touch()
    assert refresh_and_retire(path) == ""


def test_words_in_the_comment_stay_while_the_page_is_refreshed(space):
    space.build_wiki(NOTES)
    edit(space.page(MARTA), lambda text: text.replace("brain:notes", "brain:notes she owes me a numbat"))
    space.build_wiki(MORE)
    assert all(word in space.page(MARTA).read_text() for word in ("numbat", "orchard"))


def test_a_rewritten_file_keeps_its_mode_and_a_linked_page_its_link(space, tmp_path):
    space.build_wiki(NOTES)
    space.page(IVO).symlink_to(space.page(IVO).rename(tmp_path / "Ivo.md"))
    private = [space.page(MARTA), tmp_path / "Ivo.md", space.brain.path / "config.toml"]
    for path in private:
        path.chmod(0o600)
    space.brain.set_config("brain.timezone", "Europe/Oslo")
    space.build_wiki({"orchard.md": "The orchard was planted by Marta Okonedo and by Ivo Brandvold."})
    assert all("orchard" in path.read_text() for path in private[:2])
    assert {stat.S_IMODE(path.stat().st_mode) for path in private} == {0o600}
    assert space.page(IVO).is_symlink()


def test_moved_and_copied_pages_give_only_what_a_person_wrote(space):
    space.build_wiki(NOTES)
    generated = space.page(MARTA).read_text()
    shutil.copytree(space.folder.wiki, space.notes / "Second-Brain 2", ignore=shutil.ignore_patterns(".*"))
    space.page("People/Marta Okonedo (conflicted copy).md").write_text(generated)
    space.page("People/Saved.md").write_text(generated, encoding="utf-16")
    edit(space.page(IVO), lambda text: f"<<<<<<< ours\n{text}=======\n{generated}\nHe keeps bees.\n>>>>>>> theirs\n")
    space.page(MARTA).rename(space.notes / "Marta.md")
    edit(space.notes / "Marta.md", lambda text: text + "\nShe sails.\n")
    report = space.build_wiki()

    text = " ".join(space.table("chunks")["text"])
    assert [text.count(words) for words in ("cellar belongs", "She sails", "keeps bees")] == [1, 1, 1]
    copy = space.table("sources").filter(path=f"Second-Brain 2/{MARTA}").row(0, named=True)
    assert (copy["status"], "generated wiki page" in copy["error"]) == ("skipped", True)
    assert any("Marta.md: it holds a generated wiki page" in warning for warning in report.warnings)
    assert not space.build_wiki().changed


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (FILE, b""),
        (reformatted(FILE).replace("\n", "\r\n"), b""),
        (FILE.split("---\n")[2], b""),
        (f"Mine.\n\n{FILE}Too.", b"Mine.\n\n\n\n## Notes\nToo."),
        (f"A page looks like this:\n\n```\n{FILE}```\n", None),
        ("---\nThe property `brain_seal: v1 x` and the comment `<!-- brain:notes -->` mark a page.", None),
    ],
)
def test_a_page_is_told_from_a_note_about_pages(text, left):
    assert persons_part(text.encode()) == left
    assert left is None or read_page(text.encode(), "a.md").is_generated
