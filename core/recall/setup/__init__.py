"""Sets a host up: its tree, its timer and its agents."""
