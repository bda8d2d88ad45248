"""Reviews many changes by what they forgot, and not file by file."""
