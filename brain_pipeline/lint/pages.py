"""Checks the wiki's files against the graph. These findings are made when asked for, and are in no snapshot."""

from collections.abc import Iterator

from brain_pipeline.lint.finding import finding
from brain_pipeline.schema.findings import Finding
from brain_pipeline.snapshot import Snapshot
from brain_pipeline.wiki.days import Days
from brain_pipeline.wiki.overviews import AGENTS, INDEX, LOG, agents_page
from brain_pipeline.wiki.page import Page, PageText, read_page, sealed_digest, text_digest
from brain_pipeline.wiki.render import Renderer
from brain_pipeline.wiki.scan import LINT, lies_in, present_pages, read_ledger, touched_pages
from brain_pipeline.wiki.site import Wiki
from brain_pipeline.wiki.sync import unmatched

MAX_PAGES_NAMED = 5


def page_findings(snapshot: Snapshot) -> Iterator[Finding]:
    brain, tables = snapshot.brain, snapshot.tables
    present = present_pages(brain) if snapshot.wiki_files is None else snapshot.wiki_files
    namespace = brain.config.brain.vault_namespace
    nodes = tables["wiki_pages"]
    ledger = read_ledger(brain)
    if snapshot.delta and ledger.get("shows") == snapshot.manifest.id:  # The wiki has just listed its pages.
        wanted = ledger["pages"]
    else:
        wanted = {*nodes["path"].to_list(), *tables["themes"]["path"].to_list(), *Days(tables, brain).paths()}
        wanted.update(f"{namespace}/{name}" for name in (INDEX, LOG))
    extra, absent = unmatched(wanted, present)
    touched = {path: written for path, _, written in touched_pages(brain, present, {})}
    if missing := {path for path in absent if not lies_in(path, snapshot.untouchable_pages)}:
        yield _mismatch("The graph has pages that the wiki lacks", missing)
    unwanted = extra - {f"{namespace}/{LINT}"}
    plain = {path for path in unwanted if path not in touched or not touched[path].has_words}
    if stray := {path for path in plain if not present[path].startswith("0:")}:
        yield _mismatch("The wiki has generated pages that the graph no longer gives", stray)

    locked = {path for path in touched.keys() - extra if touched[path].is_locked}
    ids = dict(nodes.filter(nodes["path"].is_in(locked)).select("path", "canonical_id").iter_rows())
    for path, page in Wiki(snapshot).pages(locked) if locked else ():
        yield from _lagging(path, page, touched[path], ids.get(path))
    for path in sorted(unwanted & touched.keys()):
        if touched[path].is_generated and touched[path].has_words:
            message = f"{path} is no longer generated, and stays for what was written on it."
            yield _of_page(finding("stale", "info", message, [], (path, "retired")), path)
    if (agents := brain.root / AGENTS).is_file() and (written := read_page(agents.read_bytes(), AGENTS)).is_locked:
        yield from _lagging(AGENTS, agents_page(Renderer(brain, snapshot.domain), snapshot), written, None)


def verify(snapshot: Snapshot) -> list[str]:
    """For `brain check`: each page exists and, unless it is locked, is what the snapshot gives."""
    faults = [found.message for found in page_findings(snapshot) if found.kind == "integrity"]
    wiki, vault = Wiki(snapshot), snapshot.brain.vault
    for path, page in wiki.pages(present_pages(snapshot.brain).keys()):
        file = vault / path
        content = file.read_bytes()
        written = read_page(content, file.name)
        if not content.strip() or not (
            written.is_locked or sealed_digest(written) == text_digest(page.body, file.name)
        ):
            faults.append(f"{file} does not show snapshot {snapshot.manifest.id}. Run `brain compile`.")
    return faults


def _lagging(path: str, page: Page, written: PageText, node_id: str | None) -> Iterator[Finding]:
    """A dismissal holds until the generated page changes again."""
    now, then = text_digest(page.body, path.rpartition("/")[2]), sealed_digest(written)
    if now != then:
        state = "is locked, and its sources have changed since" if then else "stands in the place of a generated page"
        message = f"{path} {state}. To get the current page, rename this one and compile; its words stay."
        yield _of_page(finding("stale", "warning" if then else "info", message, [], (path, now), node_id), path)


def _mismatch(what: str, paths: set[str]) -> Finding:
    named = sorted(paths)[:MAX_PAGES_NAMED]
    message = f"{what} ({len(paths)}), such as {', '.join(named)}. Run `brain compile`."
    return finding("integrity", "warning", message, [], (what, named)).model_copy(update={"paths": named})


def _of_page(found: Finding, path: str) -> Finding:
    return found.model_copy(update={"paths": [path]})
