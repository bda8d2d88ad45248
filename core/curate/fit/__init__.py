"""Brings a page that always loads within its agent's limit, and loses no word."""
