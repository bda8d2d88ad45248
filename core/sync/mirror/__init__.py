"""A person's own two-way remote: the same tree on every machine."""
