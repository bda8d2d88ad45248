"""Has the person's own agent clean up a copy of the notes. No note changes."""
