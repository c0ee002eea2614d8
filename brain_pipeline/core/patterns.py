"""Compiles the package's long regular expressions once for all processes. Together they take about a second."""

import regex

from brain_pipeline.core.disk_cache import disk_cache


@disk_cache("regex")
def compiled(pattern: str, flags: int = 0) -> regex.Pattern[str]:
    """Only for the package's own patterns, since each leaves a file."""
    return regex.compile(pattern, flags)
