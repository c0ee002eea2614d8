"""Time and memory to parse and chunk one large file: a mailbox, a sheet and a chat export.

Usage: python -m benchmarks.large_files [--scale 0.25]. The files are generated, with a fixed seed.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

import xlsxwriter

from benchmarks.harness import measure
from brain_pipeline.core.hashing import digest_file
from brain_pipeline.sources.parsers import Parsers
from brain_pipeline.sources.reader import Reader
from brain_pipeline.sources.scanned import ScannedSource

MESSAGES, ROWS, EXPORT_MB = 50_000, 200_000, 200
WORDS = (
    "the a slate roof order gate weir ferry starts stops costs needs before after valve boiler oak and of to".split()
)
NAMES = ["Ada Brennick", "Tom Hale", "Wren Halloway", "Ilka Sandoval"]
DICE = random.Random(7)


def prose(sentences: int) -> str:
    return " ".join(f"{' '.join(DICE.choices(WORDS, k=12)).capitalize()}." for _ in range(sentences))


def write_mailbox(path: Path, scale: float) -> None:
    """Threads of five. Each reply quotes the mail before it."""
    before = ""
    with path.open("w", encoding="utf-8") as mailbox:
        for number in range(round(MESSAGES * scale)):
            body, is_reply = prose(6), number % 5 > 0
            mailbox.write(
                f"From a@example.org Tue Mar  3 10:00:00 2026\nFrom: {DICE.choice(NAMES)} <a@example.org>\n"
                f"To: {DICE.choice(NAMES)} <b@example.org>\nSubject: {'Re: ' * is_reply}Order {number // 5}\n"
                f"Date: {1 + number % 28} Mar 2026 10:00:00 +0000\nMessage-ID: <{number}@example.org>\n\n{body}\n\n"
                + f"On 2 Mar 2026, Tom Hale <b@example.org> wrote:\n> {before}\n\n"
                * is_reply
            )
            before = body


def write_sheet(path: Path, scale: float) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Order", "Buyer", "Part", "Count", "Price", "Note"])
        for row in range(1, round(ROWS * scale) + 1):
            sheet.write_row(row, 0, [row, DICE.choice(NAMES), DICE.choice(WORDS), row % 40, row / 100, prose(1)])


def write_chats(path: Path, scale: float) -> None:
    """As in a real export, most of the bytes are metadata. Answers are Markdown."""
    with path.open("w", encoding="utf-8") as export:
        while export.tell() < EXPORT_MB * scale * 2**20:
            mapping = {}
            for number in range(10):
                text = f"{prose(6)}\n\n- **Oak**: {prose(2)}\n- {prose(2)}" if number % 2 else prose(2)
                sent = {"author": {"role": ("user", "assistant")[number % 2]}, "create_time": 1_772_532_000 + number}
                sent |= {"content": {"parts": [text]}, "metadata": {f"key_{n}": "0" * 24 for n in range(30)}}
                mapping[str(number)] = {"parent": str(number - 1), "message": sent}
            export.write("," if export.tell() else "[")
            export.write(json.dumps({"title": prose(1), "mapping": mapping, "current_node": "9"}))
        export.write("]")


def read(path: Path) -> dict[str, object]:
    """As a compile does: the parser runs in a child process, and this one makes the chunks."""
    found = ScannedSource("large", path.name, location=str(path), size_bytes=path.stat().st_size, day="2026-03-03")
    found.content_hash = digest_file(path)
    rows = Reader(Parsers(), "en", stamp="").read([found])
    if error := rows.sources[0].get("error"):
        raise SystemExit(error)
    return {"chunks": len(rows.chunks)}


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--scale", type=float, default=1.0)
    arguments.add_argument("--read", type=Path, help=argparse.SUPPRESS)
    options = arguments.parse_args()
    if options.read:
        print(json.dumps(read(options.read)))
        return
    print("| File | MB | Chunks | CPU s | Peak MB of a process |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, write in (("a.mbox", write_mailbox), ("a.xlsx", write_sheet), ("conversations.json", write_chats)):
            write(path := Path(folder, name), options.scale)
            cost = measure([sys.executable, "-m", "benchmarks.large_files", "--read", path])
            size = path.stat().st_size / 2**20
            print(
                f"| {name} | {size:.0f} | {cost.result['chunks']:,} | {cost.cpu_s:.1f} | {cost.peak_mb:,.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
