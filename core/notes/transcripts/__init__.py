"""Reads the records that agents keep of their sessions. Each agent's format is with that agent."""
