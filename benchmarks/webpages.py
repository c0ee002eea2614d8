"""How much of a saved page's text is its article: python benchmarks/webpages.py READABILITY/test/test-pages"""

import re
import sys
import zlib
from collections import Counter
from pathlib import Path
from statistics import mean

from lxml import html

from brain_pipeline.sources.parsers import SourceFile, webpage

REAL_PAGE_BYTES = 20_000
"""Smaller pages in the collection were written to test one feature."""


def trigrams(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text.lower())
    return Counter(zip(words, words[1:], words[2:], strict=False))


def score(folder: Path) -> tuple[float, float]:
    """Precision and recall against the article that the collection expects."""
    wanted = trigrams(" ".join(html.fromstring((folder / "expected.html").read_text("utf-8")).itertext()))
    parsed = webpage.parse(SourceFile("page.html", (folder / "source.html").read_bytes(), "en"))
    found = trigrams(" ".join(block.text for block in parsed.blocks))
    shared = (found & wanted).total()
    return shared / max(1, found.total()), shared / max(1, wanted.total())


def main(root: Path) -> None:
    pages = [each.parent for each in root.glob("*/source.html") if each.stat().st_size > REAL_PAGE_BYTES]
    for half, name in enumerate(("tuned on", "held out")):
        scores = [score(page) for page in pages if zlib.crc32(page.name.split("-")[0].encode()) % 2 == half]
        precision, recall = map(mean, zip(*scores, strict=True))
        noisy = sum(each < 0.8 for each, _ in scores)
        print(
            f"{name}: {len(scores)} pages, precision {precision:.2f}, recall {recall:.2f}, {noisy} below 0.8 precision"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
