"""The rules. Each module takes a subject and yields findings."""
