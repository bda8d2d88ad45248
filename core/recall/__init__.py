"""The agent's side: briefs, lessons and remembered errors."""
