"""Compares local notes, guidance and skills with their shared sources."""
