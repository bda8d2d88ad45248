"""What is known of a tree, in SQLite, with full-text search. Deleting it changes no result."""
