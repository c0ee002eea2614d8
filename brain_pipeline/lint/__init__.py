"""Finds what a person may want to mend. A check that could not run says so, and never counts as passed."""
