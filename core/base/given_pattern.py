"""Runs a regular expression from someone's settings."""

import re
from contextlib import suppress

_MOST_STEPS = 10_000_000  # that it may take over one name


def matches_given(pattern: str, name: str) -> bool:
    """A pattern may be a stranger's, so one that could run for minutes is not tried."""
    repeats, choices = sum(map(pattern.count, "*+{")), sum(map(pattern.count, "?|"))
    if (
        any(f"){mark}" in pattern for mark in "*+{")
        or len(name) ** repeats << choices > _MOST_STEPS
    ):
        return False
    with suppress(re.error, OverflowError, RecursionError):
        return bool(re.fullmatch(pattern, name))
    return False
