"""Decisions and tasks: finds them in each source, and derives from all sources which of them still hold."""
