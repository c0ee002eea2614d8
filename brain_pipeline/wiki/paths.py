"""Which nodes have a page, and what each page's file is called."""

import re
import unicodedata
from collections.abc import Callable

import polars as pl

from brain_pipeline.config.folder import BrainFolder
from brain_pipeline.core.hashing import digest
from brain_pipeline.core.names import fold
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.tables import Frames
from brain_pipeline.linking.notes import IS_PAGE_NOTE
from brain_pipeline.schema.facts import ABOUT
from brain_pipeline.schema.human import HUMAN
from brain_pipeline.wiki.own_notes import homes, needing_no_page, own_notes

# With the namespace and a suffix, this keeps a path short enough for Windows and a name within 255 bytes.
MAX_NAME_CHARS, MAX_NAME_BYTES = 80, 200

_UNSAFE = re.compile(r'[\\/:*?"<>|#^\[\]`\x00-\x1f\x7f]|%+(?=%)')
# Of a name that is plain and not reserved, `file_stem` only cuts the end.
_PLAIN = r"^[A-Za-z0-9À-ɏα-ω](?: ?[A-Za-z0-9À-ɏα-ω.,;'’()&!+–-])*$"
_RESERVED = r"(?i)\.md$|^(?:con|prn|aux|nul|com[0-9]|lpt[0-9])(?:[ .]|$)"
_SHARP = re.compile(r"(?<=\w)#(?!\w)")
_OWN_ENDING = re.compile(r"\.(md)$", re.IGNORECASE)
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\s*\.|$)", re.IGNORECASE)


def plan_pages(tables: Frames, domain: Domain, brain: BrainFolder) -> pl.DataFrame:
    """The `wiki_pages` table: each source has a page, and so has what one is about, or two name.

    Two days of one source count as two, and a generic word earns no page however often it is used.
    A person's words in the wiki have the page that they stand on, and get no second one. Nor does a thing that
    has only its own note in the vault to show, or that note itself if sources are not copied.
    """
    namespace, notes = brain.config.brain.vault_namespace, own_notes(tables, brain)
    sources = tables["sources"].select("source_id", "canonical_id", "origin").drop_nulls("canonical_id")
    titled, node_id = tables["edges"].select("edge_type", "to_node").filter(edge_type=ABOUT), pl.col("canonical_id")
    entitled = pl.concat([sources["canonical_id"], titled["to_node"]])
    always = [name for name, spec in domain.nodes.items() if spec.always_page]
    is_earned = (pl.col("occasion_count") >= 2) & ~pl.col("is_generic")
    nodes = (
        tables["nodes"]
        .select("canonical_id", "node_type", "name", "occasion_count", "is_generic")
        .filter(
            node_id.is_in(entitled.implode()) | is_earned | pl.col("node_type").is_in(always),
            ~node_id.is_in(sources.filter(origin=HUMAN)["canonical_id"].implode()),
        )
    )
    folders = {name: f"{namespace}/{spec.plural}" for name, spec in domain.nodes.items()}
    folder = nodes["node_type"].replace_strict(folders, return_dtype=pl.String)
    paths = unique_paths(nodes["canonical_id"], folder, nodes["name"])
    pages = nodes.select("canonical_id", path=spelled_as_noted(paths, tables["sources"], namespace))
    if not brain.config.wiki.copy_sources:
        pages = pages.join(sources.join(notes, on="source_id"), on="canonical_id", how="anti")
    return pages.join(needing_no_page(tables, homes(tables, notes), pages), on="canonical_id", how="anti")


def spelled_as_noted(paths: pl.Series, sources: pl.DataFrame, namespace: str) -> pl.Series:
    """A page with a person's notes keeps the case of its file's name, since that is the id of their source."""
    noted = f"{namespace}/" + sources.filter(IS_PAGE_NOTE)["path"].sort()
    if noted.is_empty() or (differing := noted.filter(~noted.is_in(paths.implode()))).is_empty():
        return paths
    spellings = {caseless(path): path for path in differing}
    return _mapped(paths, ~paths.is_in(noted.implode()), lambda path: spellings.get(caseless(path), path))


def caseless(path: str) -> str:
    """Many file systems hold only one of the paths for which this is equal."""
    return unicodedata.normalize("NFC", path).casefold()


def unique_paths(ids: pl.Series, folders: pl.Series | str, names: pl.Series) -> pl.Series:
    """Every claimant of a name takes a suffix from its id, so no page depends on which came first."""
    spaced = names.str.replace_all(" ?[:/?][ :/?]*", " ").str.strip_chars(" ")
    cut = spaced.str.head(MAX_NAME_CHARS).str.strip_chars_end(". ")
    is_plain = spaced.str.contains(_PLAIN) & ~cut.str.contains(_RESERVED) & (spaced.str.len_bytes() <= MAX_NAME_BYTES)
    stems = folders + "/" + cut.zip_with(is_plain, _mapped(names, ~is_plain, file_stem))
    folded = _mapped(stems, stems.str.len_bytes() > stems.str.len_chars(), fold).str.to_lowercase()
    is_shared = folded.is_duplicated()
    suffixes = _mapped(ids, is_shared, lambda page_id: f" ({digest(page_id)[:8]})")
    return (stems + suffixes).zip_with(is_shared, stems) + ".md"


def _mapped(texts: pl.Series, where: pl.Series, function: Callable[[str], str]) -> pl.Series:
    """Few names need Python."""
    changed = pl.Series(list(map(function, texts.filter(where).to_list())), dtype=pl.String)
    return texts.clone().scatter(where.arg_true(), changed) if len(changed) else texts


def file_stem(name: str) -> str:
    """A name as a file name that Obsidian, Windows and macOS all accept."""
    stem = " ".join(_UNSAFE.sub(" ", _SHARP.sub(" sharp", unicodedata.normalize("NFC", name))).split())
    stem = stem.lstrip(". ")[:MAX_NAME_CHARS].encode()[:MAX_NAME_BYTES].decode(errors="ignore").rstrip(". ")
    stem = _OWN_ENDING.sub(r" \1", stem)  # A link to "Notes.md.md" would read as one to "Notes.md".
    device = _DEVICE.match(stem)
    return f"{device[0]}_{stem[device.end() :]}" if device else stem or "Untitled"
