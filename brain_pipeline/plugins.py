"""All that a plugin needs to import. These names are public, and keep working from release to release."""

from brain_pipeline.core.errors import UnreadableSource
from brain_pipeline.core.names import fold, slug
from brain_pipeline.domains.general import GENERAL
from brain_pipeline.domains.spec import Domain, EdgeSpec, NodeSpec, Problem
from brain_pipeline.memory.sync.run import JobOptions, SyncRun
from brain_pipeline.schema.documents import Block, Chunk, Document, Parsed, Span
from brain_pipeline.schema.facts import EdgeFact, NodeFact, Ref, Reject
from brain_pipeline.sources.dates import read_days
from brain_pipeline.sources.delimited import Row, Table, read_table
from brain_pipeline.sources.numbers import read_numbers, unit_of
from brain_pipeline.sources.parsers import Parser, SourceFile
from brain_pipeline.sources.parsers.tabular import parse as parse_csv
from brain_pipeline.sources.parsers.tabular import read_heading
from brain_pipeline.sources.tables import Cell, merge_cells, table_blocks

__all__ = [
    "GENERAL",
    "Block",
    "Cell",
    "Chunk",
    "Document",
    "Domain",
    "EdgeFact",
    "EdgeSpec",
    "JobOptions",
    "NodeFact",
    "NodeSpec",
    "Parsed",
    "Parser",
    "Problem",
    "Ref",
    "Reject",
    "Row",
    "SourceFile",
    "Span",
    "SyncRun",
    "Table",
    "UnreadableSource",
    "fold",
    "merge_cells",
    "parse_csv",
    "read_days",
    "read_heading",
    "read_numbers",
    "read_table",
    "slug",
    "table_blocks",
    "unit_of",
]
