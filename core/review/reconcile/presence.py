"""Whether a tree and a shared source are there at all. Asking imports none of the comparison."""

import os

from notedesk.core.base.errors import TreeError
from notedesk.core.notes.settings.host import Host

_URLS = ("SHARED_NOTES_REPO_URL", "SKILLS_REPO_URL", "SHARED_AGENTS_URL")


def has_shared_source(host: Host) -> bool:
    """A clone with no setting goes by its own origin."""
    named = host.settings.shared, host.settings.skills, *map(host.maintainer_setting, _URLS)
    return any(named) or host.clones.exists()


def require_tree(host: Host) -> None:
    """Without this, a tree that was moved away would read as one with every note deleted."""
    try:
        with os.scandir(host.tree) as entries:
            is_empty = all(entry.name.startswith(".") for entry in entries)
    except OSError as error:
        if host.project and not os.path.lexists(host.tree) and host.project.is_dir():
            return  # the project is there, so its memory was deleted
        # A maintainer's host has no folder until its first note arrives.
        if host.is_codex and not os.path.lexists(host.tree) and not _notes_last_here(host):
            return
        raise TreeError(
            f"The tree {host.tree} cannot be read: {error.strerror}.",
            "If it was moved, move it back or open it where it is now.",
        ) from None
    # Deleting the only note empties a tree too.
    if is_empty and (had := len(_notes_last_here(host))) > 1:
        raise TreeError(
            f"The tree {host.tree} is empty, but it had {had} shared notes.",
            "If it was moved or is not mounted, put it back. To go on without them, add any file.",
        )


def _notes_last_here(host: Host) -> set[str]:
    from notedesk.core.review.reconcile.survey import (
        notes_last_here,  # only for a missing or empty tree
    )

    return notes_last_here(host)
