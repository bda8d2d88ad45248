"""A sample host made of real files and commits."""
