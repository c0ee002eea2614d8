"""Finds the day of an event that a question gives in place of a date, as in "before we moved to Paddle"."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from brain_pipeline.search.index.facts import Fact, Field
from brain_pipeline.search.intent import Event, Intent
from brain_pipeline.search.reports import says_an_outcome
from brain_pipeline.search.retrieval.lines import RankedLines

LEAST_FIT = 0.75
"""The share of the event's words that a line must hold, with its context, to be about it."""
MOST_DAYS = 3
"""What is spoken of on more days, and never as over or with a date, is no single event."""
LONGEST_EVENT_DAYS = 7
AROUND = timedelta(30)
"""How far "what happened after the move?" looks."""


def day_of_event(found: RankedLines) -> date | None:
    """From the lines found for its words: the day that the best one gives, or else the day on which it was written."""
    lines = found.lines
    is_about = (found.fit >= LEAST_FIT) & (lines.days > 0)
    dating, times = lines.facts(Fact.TIME)
    is_short = times[:, Field.LAST_DAY] - times[:, Field.FIRST_DAY] < LONGEST_EVENT_DAYS
    days = lines.days.copy()
    days[dating[is_short]] = times[is_short, Field.FIRST_DAY]
    if (is_placed := is_about & (lines.marked(dating[is_short]) | says_an_outcome(lines))).any():
        is_about = is_placed
    elif not 0 < len(np.unique(days[is_about])) <= MOST_DAYS:
        return None
    return date.fromordinal(days[(found.within * found.passages[lines.rows] * is_about).argmax()])


def placed(intent: Intent, event: Event, day: date, *, has_subject: bool) -> Intent:
    """With the period before or after the event. `has_subject` is whether the rest of the question has one.

    What held before an event is in the last report that precedes it. What followed is often told with the event
    itself, so there its day and its words still count.
    """
    if event.is_before:
        period = (date.min if has_subject else max(day, date.min + AROUND) - AROUND, day - timedelta(1))
        return replace(intent, subject=event.rest, period=period, wants_latest=has_subject, wants_former=False)
    if has_subject:
        return replace(intent, period=(day, max(day, intent.today)))
    return replace(intent, subject=event.rest, period=(day, min(day, date.max - AROUND) + AROUND))
