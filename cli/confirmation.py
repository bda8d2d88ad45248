"""A person's confirmation from a shell: of a text that is to leave, or of what cannot be undone."""

import sys
from collections.abc import Callable

import click

from notedesk.cli.output import warn
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import short_id

yes_option = click.option("--yes", is_flag=True, help="Do not ask first.")
confirm_option = click.option(
    "--confirm", metavar="CODE", help="The code shown with the exact text."
)


def code_for(text: str) -> str:
    """Confirms this exact text and no other."""
    return short_id(text)[:8]


def require_confirmed(text: str, code: str | None, show: Callable[[], None]) -> None:
    if code == code_for(text):
        return
    show()
    if code or not sys.stdin.isatty():
        problem = "That code is for another text" if code else "A person must confirm this text"
        raise NotedeskError(
            f"{problem}, so nothing was sent.", f"Read it, then add --confirm {code_for(text)}."
        )
    click.confirm("Send exactly this text?", abort=True, err=True)


def confirm(what: str, question: str) -> None:
    warn(what)
    if not sys.stdin.isatty():
        raise NotedeskError("Nothing was changed.", "Add --yes to confirm.")
    click.confirm(question, abort=True, err=True)
