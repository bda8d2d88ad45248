"""Finds text that must not be kept, obeyed or sent."""

from notedesk.core.base.strings import printable
from notedesk.core.text.guard.secrets import mask_secrets


def safe(text: str) -> str:
    """Outside text, made fit for a terminal, a log or the ledger."""
    return printable(mask_secrets(text))
