"""Finds the regular expressions in the source, and counts their work on repetitive text."""
