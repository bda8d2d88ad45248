"""Finds text that must not be kept, obeyed or sent."""

from notedesk.core.guard.secrets import mask_secrets
from notedesk.core.text import printable


def safe(text: str) -> str:
    """Outside text, made fit for a terminal, a log or the ledger."""
    return printable(mask_secrets(text))
