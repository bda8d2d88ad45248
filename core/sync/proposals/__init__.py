"""Lessons on their way out of this host."""
