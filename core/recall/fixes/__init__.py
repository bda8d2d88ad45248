"""The pool of fixes that hosts share."""
