"""The keys of a header that tools write for their own records."""

UPDATE_KEYS = (
    *("updated", "modified", "last_updated", "last-updated", "lastupdated", "updated_at"),
    *("last_modified", "last-modified", "lastmod", "last_modified_at", "modified_at"),
    *("date_modified", "date_updated"),
)
WRITER_KEYS = ("originsessionid", "node_type")  # Claude Code's
