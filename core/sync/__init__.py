"""The unattended run between reviews."""
