"""Exports as folders and as zips, and the wikis among them."""

import json
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from brain_pipeline.sources.parsers import SourceFile
from brain_pipeline.sources.parsers.wikis import logseq
from brain_pipeline.sources.scan import glance
from tests.sources.samples import chunks, parse, texts, zipped
from tests.support import Workspace

ID, OTHER = "1" * 32, "2" * 32
BLOCK = "65f0a1b2-1111-4222-8333-444455556666"


def slack(name="Wren Halloway", question="Who has the key?"):
    sent = {"type": "message", "user": "U1", "thread_ts": "1768208400.1"}
    return {
        "users.json": json.dumps([{"id": "U1", "real_name": name}]),
        "boiler/2026-01-12.json": json.dumps([sent | {"ts": "1768208400.1", "text": question}]),
        "boiler/2026-01-13.json": json.dumps([sent | {"ts": "1768294800.1", "text": "Found it."}]),
    }


def graph(trees="eleven"):
    return {
        "logseq/config.edn": "{}",
        "logseq/bak/pages/Orchard/old.md": "- Four pears.",
        "pages/Garden___Orchard.md": f"alias:: Plot\n\n- It has {trees} pears.\n  id:: {BLOCK}\n- [[Mar 5th, 2026]]",
        "journals/2026_03_05.md": f"- In [[Garden/Orchard]]: (({BLOCK}))",
    }


def text_by_path(space):
    rows = space.table("chunks").join(space.table("sources"), on="source_id").select("path", "text").iter_rows()
    return dict(rows)


def outcomes(space):
    return {path: (status, error) for path, status, error in space.table("sources")["path", "status", "error"].rows()}


@pytest.mark.slow
def test_a_file_is_read_again_when_a_neighbour_changes(space, tmp_path):
    space.build(slack() | graph())
    assert outcomes(space)["users.json"][0] == outcomes(space)["logseq/bak/pages/Orchard/old.md"][0] == "skipped"
    assert space.table("links")["to_source_id"].null_count() == 0
    space.build(slack("Wren Oake", "Where is the key?") | graph("twelve"))
    found = text_by_path(space)
    assert found["boiler/2026-01-13.json"] == "Thread: Where is the key?\n\nWren Oake: Found it."
    assert found["journals/2026_03_05.md"] == "- In Garden/Orchard: It has twelve pears."
    (space.notes / "users.json").unlink()
    space.brain.set_config("brain.timezone", "Pacific/Honolulu")
    space.build()
    assert text_by_path(space)["boiler/2026-01-12.json"] == "U1: Where is the key?"
    clean = Workspace(tmp_path, "clean", space.notes)
    clean.brain.set_config("brain.timezone", "Pacific/Honolulu")
    clean.build()
    assert space.state() == clean.state()
    assert date(2026, 1, 11) in space.table("chunks")["stated_on"]


@pytest.mark.slow
def test_a_zip_is_read_as_the_folder_that_it_unpacks_to(space, monkeypatch):
    monkeypatch.setattr("brain_pipeline.sources.scan.CLOCK_TICK_NS", 0)
    part = zipped(
        {f"Home {ID}.md": f"# Home\n\nSee [Jobs](Jobs%20{OTHER}_all.csv).", f"Jobs {OTHER}.csv": "Name\nRoof"}
    )
    notion = {"Export-Part-1.zip": part, "Export-Part-2.zip": zipped({f"Jobs {OTHER}_all.csv": "Name,Cost\nRoof,4"})}
    extra = {"private/a.md": "Secret.", "__MACOSX/._users.json": "\0"}
    space.build({"s.zip": zipped(slack() | extra), "n.zip": zipped(notion), ".brainignore": "s.zip/private/"})
    assert text_by_path(space) == {
        "s.zip/boiler/2026-01-12.json": "Wren Halloway: Who has the key?",
        "s.zip/boiler/2026-01-13.json": "Thread: Who has the key?\n\nWren Halloway: Found it.",
        f"n.zip/Home {ID}.md": "See Jobs.",
        f"n.zip/Jobs {OTHER}_all.csv": "Name: Roof | Cost: 4",
    }
    assert space.table("links")["to_source_id"].to_list() == [f"notes/n.zip/Jobs {OTHER}_all.csv"]
    with monkeypatch.context() as patch:
        patch.delattr("zipfile.ZipFile")
        assert space.inputs.is_settled() and glance(space.folder, space.inputs.parsers)[1] == 0
    assert space.build({"s.zip": zipped(slack() | {"new.md": "New."})}).files.added == 1


def test_a_bad_zip_fails_alone_and_by_name(space):
    sound = zipped({"a.md": "Sound words, long enough to be packed. " * 9, "b.md": "Other words."})
    locked = bytearray(zipped({"a.md": "Words."}))
    locked[locked.index(b"PK\1\2") + 8] |= 1
    many = zipped({f"{n}.txt": " ".join(map(str, range(100_000))) for n in range(2)})
    space.brain.update_config({"sources.max_text_mb": 1, "sources.max_archive_mb": 1})
    files = {"cut.zip": sound[:60], "locked.zip": bytes(locked), "bomb.zip": zipped({"a.bin": bytes(2**22)})}
    space.build(files | {"large.zip": many, "hurt.zip": sound[:40] + b"\xff\xff" + sound[42:], "none.zip": zipped({})})
    found = outcomes(space)
    assert found.pop("hurt.zip/b.md") == ("ok", None)
    causes = {"cut.zip": "cut short", "locked.zip": "password", "bomb.zip": "times its size", "none.zip": "no files"}
    causes |= {"large.zip": "sources.max_archive_mb", "hurt.zip/a.md": "damaged"}
    assert {
        path: status == "failed" and causes[path] in error for path, (status, error) in found.items()
    } == dict.fromkeys(causes, True)


def logseq_page(text, path="pages/A.md"):
    return logseq.parse(SourceFile(path, text.encode(), "en"))


def test_logseq_properties_tasks_and_macros():
    lines = [
        "tags:: fruit, [[outdoor work]]\ntype:: plot\n",
        "- TODO [#A] Prune #[[winter jobs]]\n  DEADLINE: <2026-03-09 Mon>\n  collapsed:: true",
        "\t- DONE Sharpen\n\t  :LOGBOOK:\n\t  CLOCK: [2026-03-05 Thu 09:00]\n\t  :END:",
        "- #+BEGIN_QUERY\n  {:title 1}\n  #+END_QUERY\n- {{query (todo now)}}\n- Type `{{query x}}`",
    ]
    parsed = logseq_page("\n".join(lines), "pages/Why%3F___Now.md")
    assert (parsed.title, parsed.tags, parsed.properties) == ("Why?/Now", ["fruit", "outdoor work"], {"type": "plot"})
    assert chunks(parsed) == [
        ("lines 4-15", "- [ ] Prune #winter jobs\nDeadline: 2026-03-09\n  - [x] Sharpen\n- Type `{{query x}}`")
    ]
    assert [mark.target for mark in parsed.blocks[0].marks if mark.kind == "tag"] == ["winter jobs"]


EXTRAS = st.sampled_from([[], ["collapsed:: true"], [f"id:: {BLOCK}"], [":LOGBOOK:", "CLOCK: [2026]", ":END:"]])


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.integers(0, 3), st.booleans(), EXTRAS), min_size=1, max_size=8),
    st.sampled_from(["\t", "  ", "\t\t"]),
)
def test_a_logseq_outline_keeps_its_blocks_depths_and_lines(blocks, indent):
    lines, expected, depth = [], [], -1
    for number, (wanted, has_text, extras) in enumerate(blocks):
        depth = min(wanted, depth + 1)
        lines.append(indent * depth + (f"- block {number}" if has_text else "-"))
        expected += [("  " * depth + "- ", f"block {number}", len(lines))] * has_text
        lines += (f"{indent * depth}  {extra}" for extra in extras)
    assert [(b.prefix, b.text, b.lines[0]) for b in logseq_page("\n".join(lines)).blocks] == expected


def test_a_notion_page_reads_alike_as_markdown_and_as_html():
    markdown = (
        f"# Roof\n\nDate: @March 3, 2026 3:04 PM\nTags: house, slate\nOwner: Ada (Ada%20{OTHER}.md)\n\n- [x]  Order"
    )
    rows = {
        "Date": "<time>@March 3, 2026 3:04 PM</time>",
        "Tags": '<span class="selected-value">house</span><span class="selected-value">slate</span>',
        "Owner": f'<a href="Ada%20{OTHER}.html"><span class="icon">🙂</span>Ada</a>',
        "Cost": "",
    }
    table = "".join(f'<tr class="property-row"><th>{name}</th><td>{value}</td></tr>' for name, value in rows.items())
    page = f'<article><header><h1 class="page-title">Roof</h1><table><tbody>{table}</tbody></table></header>'
    page += '<ul class="to-do-list"><li><div class="checkbox checkbox-on"></div> <span>Order</span></li></ul></article>'
    for ending, content in (("md", markdown), ("html", page)):
        parsed = parse(f"Roof {ID}.{ending}", content)
        assert (parsed.title, parsed.tags, parsed.stated_on) == ("Roof", ["house", "slate"], date(2026, 3, 3))
        assert chunks(parsed)[0][1] == "- Date: March 3, 2026 3:04 PM\n- Tags: house, slate\n- Owner: Ada\n- [x] Order"
        assert [m.target for m in parsed.blocks[2].marks if m.kind == "link"] == [f"Ada {OTHER}.{ending}"]
    database = parse(f"Jobs {ID}_all.csv", f"Name,Owner,Cost\nRoof,Ada (Ada%20{OTHER}.md),4")
    assert (database.title, texts(database)) == ("Jobs", ["Name: Roof | Owner: Ada | Cost: 4"])


def test_a_confluence_page_without_its_frame():
    page = """<body class="aui-theme-default"><div id="main-header"><ol id="breadcrumbs"><li>Works</li></ol>
    <h1><span id="title-text"> Works : Roof : plan </span></h1></div><div id="content">
    <div class="page-metadata">Created by <span class="author">Ada Hale</span>, last modified on Mar 03, 2026</div>
    <div><ul class="inline-task-list"><li class="checked">Order slates</li><li>Lay them</li></ul></div>
    <div class="pageSection group"><div><h2 id="comments">Comments:</h2></div><table><tr><td><p>Done.</p>
    <div class="smallfont">Posted by Tom at Mar 04, 2026 15:20</div></td></tr></table></div>
    </div><div id="footer">Document generated by Confluence</div></body>"""
    parsed = parse("Roof_12.html", page)
    assert (parsed.title, parsed.stated_on, parsed.properties["author"]) == (
        "Roof : plan",
        date(2026, 3, 3),
        "Ada Hale",
    )
    assert chunks(parsed) == [
        ("paragraphs 1-2", "- [x] Order slates\n- [ ] Lay them"),
        ("Comments, 2026-03-04 15:20", "Tom: Done."),
    ]


def test_of_a_confluence_backup_only_current_pages_are_read():
    def entity(kind, key, **values):
        properties = "".join(f'<property name="{name}">{value}</property>' for name, value in values.items())
        return f'<object class="{kind}"><id name="id">{key}</id>{properties}</object>'

    task = "<ac:task-id>1</ac:task-id><ac:task-status>complete</ac:task-status><ac:task-body>Order</ac:task-body>"
    body = '<p>Ask <ac:link><ri:user ri:userkey="u"/></ac:link>.</p>'
    body += f"<ac:task-list><ac:task>{task}</ac:task></ac:task-list>"
    entities = [
        entity("ConfluenceUserImpl", "u", name="ada"),
        entity("Page", 1, title="Roof", contentStatus="current", lastModificationDate="2026-03-03 10:00:00.000"),
        entity("Page", 2, title="Roof", contentStatus="current", originalVersion="<id>1</id>"),
        entity("BodyContent", 3, content="<id>1</id>", body=f"<![CDATA[{body}]]>"),
        entity("BodyContent", 4, content="<id>2</id>", body="Old words."),
    ]
    parsed = parse("entities.xml", f"<hibernate-generic>{''.join(entities)}</hibernate-generic>")
    assert chunks(parsed) == [("Roof", "Roof\n\nAsk ada.\n\n- [x] Order")] and parsed.blocks[1].day == date(2026, 3, 3)


def test_what_is_unpacked_beside_its_zip_is_read_once(space):
    members = {"a.md": "Same.", "b.md": "Before.", "c.md": "Here."}
    space.build({"x/s.zip": zipped(members), "x/s/a.md": "Same.", "x/s/b.md": "After.", "x/c.md": "Here."})
    assert set(text_by_path(space)) == {"x/s/a.md", "x/s/b.md", "x/s.zip/b.md", "x/c.md"}


def test_slack_keeps_its_names_while_the_list_of_users_is_away(space):
    space.build(slack())
    before, users = text_by_path(space), space.notes / "users.json"
    users.rename(space.notes / ".users.json.icloud")
    for _ in range(2):
        assert [each.path for each in space.build().away] == [str(users)]
        assert text_by_path(space) == before
    space.build(allow_empty=True)
    assert not space.build().away and text_by_path(space)["boiler/2026-01-12.json"].startswith("U1:")
