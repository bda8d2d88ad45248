"""Where a change came from, as the agents' transcripts tell it. None of their text is kept."""
