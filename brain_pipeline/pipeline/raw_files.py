"""`raw_files`: records the scan, and so the day on which each version of a file was first seen."""

import polars as pl

from brain_pipeline.pipeline.stages import StageResult
from brain_pipeline.sources.scan import Scan


def run(scan: Scan, backlog: pl.DataFrame) -> StageResult:
    scan.save()
    return StageResult({"files": backlog.height, "new_versions": int(backlog["unparsed"].sum())})
