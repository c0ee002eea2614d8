"""Leaves out the findings that a person has dismissed, also under an id that their node had then."""

from collections.abc import Iterable, Iterator
from itertools import product

import polars as pl

from brain_pipeline.domains.spec import Domain
from brain_pipeline.journal.dismissals import finding_id
from brain_pipeline.linking.assemble import EDGE_ID_SEPARATOR
from brain_pipeline.linking.ids import id_of, key_of, keys_of
from brain_pipeline.schema.findings import Finding


def not_dismissed(
    findings: Iterable[Finding], dismissed: set[str], nodes: pl.DataFrame, domain: Domain
) -> Iterator[Finding]:
    if not dismissed:
        return iter(findings)
    types = list(domain.name_types.values())
    findings = list(findings)
    subjects = [part for found in findings for part in (found.subject_id or "").split(EDGE_ID_SEPARATOR)]
    named = nodes.select("canonical_id", "node_type", "name", "aliases").filter(
        pl.col("canonical_id").is_in(subjects), pl.col("node_type").is_in(types)
    )
    by_id = named.rows_by_key("canonical_id", unique=True)

    def former_ids(part: str) -> set[str]:
        if part not in by_id:
            return {part}
        node_type, name, aliases = by_id[part]
        retyped = {id_of(domain, each, key_of(part)) for each in types}
        return retyped | {id_of(domain, node_type, key) for key in keys_of(part, [name, *aliases])}

    def ids(found: Finding) -> Iterator[str]:
        yield found.finding_id
        if found.subject_id and found.finding_id == finding_id(found.kind, found.subject_id):
            parts = map(former_ids, found.subject_id.split(EDGE_ID_SEPARATOR))
            yield from (finding_id(found.kind, EDGE_ID_SEPARATOR.join(each)) for each in product(*parts))

    return (found for found in findings if dismissed.isdisjoint(ids(found)))
