"""Where things are on this host, and what the person has configured."""
