"""The structure of a Markdown text, from one pyromark pass. Nothing else scans Markdown."""
