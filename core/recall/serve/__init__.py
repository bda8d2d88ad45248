"""Who may use the agent's tools over HTTP, and how much."""
