"""`*.graph.jsonl`: each record becomes a row of text, which is its quote, and carries its values to extraction."""

import codecs
import json

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.schema.documents import Block, Parsed
from brain_pipeline.schema.records import ENDING, NodeRecord, Record, parse_record
from brain_pipeline.sources.decode import decode
from brain_pipeline.sources.parsers import SourceFile

MAX_LINES_NAMED = 20


def parse(file: SourceFile) -> Parsed:
    parsed, faults = Parsed([], title=file.path.rpartition("/")[2][: -len(ENDING)]), []
    for number, line in enumerate(_lines(file, parsed.warnings), start=1):
        if not line.strip():
            continue
        try:
            record = parse_record(json.loads(line))
        except json.JSONDecodeError as error:
            faults.append(f"line {number} is left out: it is not JSON ({error.msg}, at column {error.colno}).")
        except RecursionError:
            faults.append(f"line {number} is left out: it is nested too deeply.")
        except ValueError as error:
            faults.append(f"line {number} is left out: {error}.")
        else:
            parsed.blocks.append(Block.of_record(_worded(record), record.to_json(), (number, number)))
    if faults and not parsed.blocks:
        raise UnreadableSource(f"it holds no valid graph record; {faults[0]} Write one JSON object a line.")
    parsed.warnings += faults[:MAX_LINES_NAMED]
    if len(faults) > MAX_LINES_NAMED:
        parsed.warnings.append(f"{len(faults) - MAX_LINES_NAMED} more lines are left out.")
    return parsed


def _lines(file: SourceFile, warnings: list[str]) -> list[str]:
    """A JSON string may hold U+2028 and its like, which `decode` would take for the end of a line."""
    data = file.data
    if data.removeprefix(codecs.BOM_UTF8).startswith(b'{"'):
        for separator in "\x85\u2028\u2029":
            data = data.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return decode(data, file.language, warnings, file.settings.encoding).split("\n")


def _worded(record: Record) -> str:
    if isinstance(record, NodeRecord):
        text = f"{record.type} {record.name} ({record.id})" + "".join(f"; also {alias}" for alias in record.aliases)
    else:
        text = f"{record.start} {record.type} {record.end}"
    for name, value in record.stated.items():
        text += f"; {name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
    return text
