"""The rules. Each module takes a workspace and yields findings."""
