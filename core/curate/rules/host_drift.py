"""Services and paths of this machine that a note relies on, and that are no longer there."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from notedesk.core.curate.finding import Finding
from notedesk.core.curate.references.places import Place, read_places
from notedesk.core.curate.workspace import Workspace
from notedesk.core.git.repository import repository_root
from notedesk.core.notes.document import document_of
from notedesk.core.notes.targets import is_journal
from notedesk.core.settings.host import Host

_PASSING = ("/tmp/", "/run/", "/var/run/", "/dev/", "/proc/", "/sys/", "/mnt/", "/media/")


def host_drift(workspace: Workspace) -> Iterator[Finding]:
    host, dialect = workspace.host, workspace.tree.dialect
    is_reference = re.compile(dialect.references).fullmatch
    places = list(_places(workspace))  # once: on a first run each reading parses every note
    declared_gone = {
        place.name: (path, place.line)
        for path, place in places
        if place.gone and is_reference(path)
    }
    is_own = _is_about_this_machine(host)
    for path, (name, line, gone) in places:
        if gone:
            continue
        source, source_line = declared_gone.get(name, (path, 0))
        # A shared runbook describes any host.
        about_here = is_own and (is_reference(path) or dialect.name in ("brain", "claude"))
        if source != path:
            yield Finding(
                "drift",
                "suggestion",
                path,
                line,
                f"It relies on {name}, which {source}:{source_line} says is gone.",
                target=source,
                brief=name,
                other_line=source_line,
                mark=name,
            )
        elif about_here and _is_missing(host, name):
            message = f"It names {name}, which is not on this machine."
            yield Finding(
                "drift", "suggestion", path, line, message, target=name, brief=name, mark=name
            )


def _places(workspace: Workspace) -> Iterator[tuple[str, Place]]:
    tree = workspace.tree
    for path, found in tree.index.derived("places", _first_mentions):
        if tree.is_note(path) and tree.is_current(path) and not is_journal(path):
            yield from ((path, Place._make(place)) for place in found)


def _first_mentions(text: str) -> list[Place]:
    first: dict[str, Place] = {}
    for place in read_places(document_of(text).prose):
        first.setdefault(place.name, place)
    return list(first.values())


def _is_about_this_machine(host: Host) -> bool:
    """Notes in a project's repository were written on many."""
    top = repository_root(host.tree.parent)
    in_project = top is not None and not host.home.is_relative_to(top)
    return host.is_codex or (host.tree.is_relative_to(host.home) and not in_project)


def _is_missing(host: Host, name: str) -> bool:
    """If the folder is not here either, the note is likely about another machine."""
    if not name.startswith(("/", "~/")) or name.startswith(_PASSING):
        return False
    file = host.expand(name)
    return (
        file.parent != Path("/") and os.access(file.parent, os.X_OK) and not os.path.lexists(file)
    )
