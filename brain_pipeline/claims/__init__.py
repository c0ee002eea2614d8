"""Compares two claims about one subject: they say the same, are both true, show a change, or conflict."""

from brain_pipeline.claims.claim import Claim, Comparison, Verdict
from brain_pipeline.claims.comparison import compare, compare_by_rules

__all__ = ["Claim", "Comparison", "Verdict", "compare", "compare_by_rules"]
