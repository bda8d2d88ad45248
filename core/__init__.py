"""Everything Notedesk knows and does, with no terminal in sight."""
