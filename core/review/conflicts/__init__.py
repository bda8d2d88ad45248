"""Conflicts that other programs leave in a tree: git's, and those of sync tools."""
