import random

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from brain_pipeline.lake import tables
from brain_pipeline.lake.frames import beside, looked_up
from brain_pipeline.lake.manifest import Draft, Summary
from brain_pipeline.lake.store import Lake
from brain_pipeline.schema.tables.graph import LINKS


@pytest.mark.parametrize("seed", range(3))
def test_naming_the_touched_rows_gives_the_files_that_comparing_all_gives(tmp_path, monkeypatch, seed):
    """The table grows and shrinks, so that its files double, halve and run empty."""
    monkeypatch.setattr(tables, "ROWS_PER_FILE", 12)
    pick, lake, sizes, base, counts = random.Random(seed), Lake(tmp_path), {}, None, set()
    for most in (9,) * 25 + (0,) * 25:
        touched = [f"s{number}" for number in pick.sample(range(14), pick.randrange(4))]
        sizes |= {source_id: pick.randint(0, most) for source_id in touched}
        rows = LINKS.frame({"source_id": key, "target": str(n)} for key, size in sizes.items() for n in range(size))
        files = tables.write_table(lake, LINKS, rows, base, pl.Series(touched, dtype=pl.String))
        assert files == tables.write_table(lake, LINKS, rows, None)
        base = Draft(base=None, inputs="", journal_seq=0, tables={LINKS.name: files}, summary=Summary())
        counts.add(len(files))
    assert counts >= {1, 2, 4}


def test_a_lookup_equals_a_left_join_and_leaves_the_rows_in_their_pieces():
    pick = random.Random(0)
    keys = [(source, number) for source in ("a", "b", "a longer id than twelve bytes", None) for number in (1, 2, None)]
    schema = {"source": pl.String, "number": pl.Int64}
    pieces = [pl.DataFrame(sorted(pick.choices(keys, k=size), key=str), schema, orient="row") for size in (30, 1, 9)]
    rows, table = pl.concat(pieces), pl.DataFrame(keys[::2], schema, orient="row").with_row_index("found")
    for some, known in ((rows, table), (rows.clear(), table), (rows, table.clear())):
        joined = some.join(known, on=list(schema), how="left", nulls_equal=True, maintain_order="left")
        assert_frame_equal(looked_up(some, known, *schema), joined)
    assert beside(rows, pl.Series("place", range(40)))["place"].chunk_lengths() == [30, 1, 9]
    with pytest.raises(AssertionError, match="several rows"):
        looked_up(rows, pl.concat([table, table]), *schema)
