"""What any part may need: files, errors, the clock, caches and git. It knows nothing of notes."""
