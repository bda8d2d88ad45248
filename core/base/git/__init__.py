"""The one git layer. Nothing outside it builds a git command line."""
