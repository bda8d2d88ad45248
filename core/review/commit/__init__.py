"""Commits what Notedesk changed in a repository, and nothing else."""
