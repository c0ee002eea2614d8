"""The rule that a user's SQL is one statement that only reads.

DuckDB's statement types do not tell: a SELECT may hold a COPY or a DELETE in its WITH clause, and a PIVOT has the same
type as a CREATE TABLE made from one. So a query must also parse as a subquery, and name nothing that writes.
"""

import re
from itertools import accumulate
from typing import NamedTuple

import duckdb

from brain_pipeline.core.errors import UsageError

READING_PRAGMAS = frozenset(
    """all_profiling_output collations database_list database_size extension_versions functions metadata_info platform
    show show_databases show_tables show_tables_expanded storage_info table_info user_agent version""".split()
)
WRITING_FUNCTIONS = frozenset(
    """add_grammar_extension checkpoint create_external_resource deregister_external_resource destroy_external_resource
    disable_logging disable_profiling enable_logging enable_profiling force_checkpoint json_execute_serialized_sql
    register_external_resource register_external_resource_type remove_grammar_extension truncate_duckdb_logs""".split()
)
"""Table functions that change something, or run a statement that cannot be checked."""

REFUSAL = "a query is one statement that only reads, such as SELECT, FROM, PIVOT, DESCRIBE or EXPLAIN."

_WRITING_CTE = re.compile(r"\b(as|materialized)( \()+ (copy|insert|update|delete|merge|truncate)\b")
_QUERY_STARTS = ("select", "from", "with", "values", "table", "pivot", "unpivot", "describe", "summarize", "show", "(")


class Token(NamedTuple):
    start: int
    text: str
    """In lower case, and without the quotes of an identifier."""


def run_read_only(connection: duckdb.DuckDBPyConnection, query: str) -> duckdb.DuckDBPyRelation:
    """Which files a query may read is for the connection's settings to limit."""
    if len(connection.extract_statements(query)) != 1:
        raise UsageError(REFUSAL)
    query = bare_statement(query)
    tokens = _tokens(query)
    first, *rest = _after_explain(tokens)
    if first.text == "pragma":
        only_reads = rest[0].text in READING_PRAGMAS and all(token.text != "=" for token in rest)
    else:
        only_reads = first.text == "call" or _is_query(connection, query[first.start :])
    if not only_reads or _names_a_write(tokens):
        raise UsageError(REFUSAL)
    return connection.sql(query)


def bare_statement(query: str) -> str:
    """The text without the semicolons around it. It may still end in a comment."""
    tokens = _tokens(query)
    inner = [place for place, token in enumerate(tokens) if token.text != ";"]
    if not inner:
        return ""
    before, after = tokens[: inner[0]], tokens[inner[-1] + 1 :]
    return query[before[-1].start + 1 if before else 0 : after[0].start if after else None]


def _tokens(query: str) -> list[Token]:
    """Without the comments. DuckDB counts positions in bytes."""
    offsets = accumulate((len(character.encode()) for character in query), initial=0)
    positions = {offset: position for position, offset in enumerate(offsets)}
    found = [(positions[offset], kind) for offset, kind in duckdb.tokenize(query)]
    ends = [*(start for start, _ in found), len(query)][1:]
    return [
        Token(start, query[start:end].strip().strip('"').lower())
        for (start, kind), end in zip(found, ends, strict=True)
        if kind != duckdb.token_type.comment
    ]


def _after_explain(tokens: list[Token]) -> list[Token]:
    """The statement itself, without `EXPLAIN [ANALYZE] [(options)]`."""
    if tokens[0].text != "explain":
        return tokens
    rest = tokens[2:] if tokens[1].text in ("analyze", "analyse") else tokens[1:]
    if rest[0].text == "(" and rest[1].text not in _QUERY_STARTS:
        rest = rest[[token.text for token in rest].index(")") + 1 :]
    return _after_explain(rest)


def _names_a_write(tokens: list[Token]) -> bool:
    """Whether a function that writes is called, or a WITH clause holds a statement that does."""
    text = " ".join(token.text if token.text.isidentifier() or token.text == "(" else "?" for token in tokens)
    calls = re.findall(r"(\w+) \(", text)
    return bool(WRITING_FUNCTIONS.intersection(calls) or _WRITING_CTE.search(text))


def _is_query(connection: duckdb.DuckDBPyConnection, statement: str) -> bool:
    try:
        connection.extract_statements(f"from (\n{statement}\n)")
    except duckdb.ParserException:
        return False
    return True
