"""What the snapshot's tables say of stretches of each passage: who spoke, which days, what was decided."""

from datetime import date
from enum import IntEnum

STATUSES = ("standing", "superseded", "open", "done", "dropped")
NO_NODE = -1
FOREVER = date.max.toordinal()


class Fact(IntEnum):
    NAME = 0
    SPEAKER = 1
    TOPIC = 2
    TIME = 3
    DECISION = 4
    TASK = 5
    ATTENDANCE = 6
    RELATION = 7


class Field(IntEnum):
    """The columns of `Graph.facts`. Days are ordinals."""

    START = 0
    END = 1
    KIND = 2
    NODE = 3
    """What is named, who speaks, the topic, a task's owner or who attends."""
    FIRST_DAY = 4
    """Of a time, or of a relation's period."""
    LAST_DAY = 5
    """Likewise. For a statement, the day on which it was closed: 0 if that is unknown, `FOREVER` if it was not."""
    STATUS = 6
    """A statement's position in `STATUSES`."""
