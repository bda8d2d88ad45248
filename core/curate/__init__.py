"""Finds what has rotted in a tree, and plans the repairs."""
