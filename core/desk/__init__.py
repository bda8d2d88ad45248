"""Puts the parts together: snapshots, the inbox and history."""
