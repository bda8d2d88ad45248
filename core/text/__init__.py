"""Work on texts alone: their Markdown, their dangers, and their differences and merges."""
