"""Finds the words that refer to a day, week, month or year, and resolves them from the day on which they were said."""

from brain_pipeline.times.finder import Time, find_times

__all__ = ["Time", "find_times"]
