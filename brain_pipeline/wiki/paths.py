"""Which nodes have a page, and what each page's file is called."""

import re
import unicodedata
from collections import Counter

import polars as pl

from brain_pipeline.core.hashing import digest
from brain_pipeline.core.names import fold
from brain_pipeline.domains.spec import Domain
from brain_pipeline.lake.tables import Frames
from brain_pipeline.schema.facts import ABOUT

# With the namespace and a suffix, this keeps a path short enough for Windows and a name within 255 bytes.
MAX_NAME_CHARS, MAX_NAME_BYTES = 80, 200

_UNSAFE = re.compile(r'[\\/:*?"<>|#^\[\]`\x00-\x1f\x7f]|%+(?=%)')
_SHARP = re.compile(r"(?<=\w)#(?!\w)")
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(?=\s*\.|$)", re.IGNORECASE)


def plan_pages(tables: Frames, domain: Domain, namespace: str) -> pl.DataFrame:
    """The `wiki_pages` table: each source has a page, and so has what two sources name or one is about."""
    subjects = tables["edges"].filter(pl.col("edge_type") == ABOUT)["to_node"]
    entitled = pl.concat([tables["sources"]["canonical_id"].drop_nulls(), subjects])
    nodes = tables["nodes"].filter(pl.col("canonical_id").is_in(entitled.implode()) | (pl.col("source_count") >= 2))
    stems = [
        f"{namespace}/{domain.nodes[node_type].plural}/{file_stem(name)}"
        for node_type, name in nodes.select("node_type", "name").iter_rows()
    ]
    folded = list(map(fold, stems))
    claims = Counter(folded)
    # Every claimant of a name takes a suffix, so no page depends on which came first.
    paths = [
        f"{stem}.md" if claims[key] == 1 else f"{stem} ({digest(node_id)[:8]}).md"
        for node_id, stem, key in zip(nodes["canonical_id"], stems, folded, strict=True)
    ]
    return nodes.select("canonical_id").with_columns(path=pl.Series(paths, dtype=pl.String))


def file_stem(name: str) -> str:
    """A name as a file name that Obsidian, Windows and macOS all accept."""
    stem = " ".join(_UNSAFE.sub(" ", _SHARP.sub(" sharp", unicodedata.normalize("NFC", name))).split())
    stem = stem.lstrip(". ")[:MAX_NAME_CHARS].encode()[:MAX_NAME_BYTES].decode(errors="ignore").rstrip(". ")
    device = _DEVICE.match(stem)
    return f"{device[0]}_{stem[device.end() :]}" if device else stem or "Untitled"
