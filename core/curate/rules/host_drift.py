"""Services, ports and paths that a note relies on, and that a living reference or this machine denies."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from notedesk.core.base.git.repository import repository_root
from notedesk.core.curate.comparing import quoted_line, same_scope, speaks_of_now
from notedesk.core.curate.finding import Finding
from notedesk.core.curate.references.places import PLACES, WHEREABOUTS, Place, Whereabouts
from notedesk.core.notes.dialects import NO_NOTE
from notedesk.core.notes.page import Fact
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.targets import is_journal
from notedesk.core.notes.tree import Tree
from notedesk.core.store.workspace import Workspace

_COMMON = 6  # a subject that more notes than this speak of is a field of a form
_PASSING = ("/tmp/", "/run/", "/var/run/", "/dev/", "/proc/", "/sys/", "/mnt/", "/media/")


def host_facts(workspace: Workspace) -> Iterator[Fact[Any]]:
    has_references = workspace.tree.dialect.references != NO_NOTE
    if has_references:
        yield WHEREABOUTS
    if has_references or _is_about_this_machine(workspace.host):
        yield PLACES


def host_drift(workspace: Workspace) -> Iterator[Finding]:
    needed = list(host_facts(workspace))
    yield from _moved(workspace.tree) if WHEREABOUTS in needed else ()
    yield from _gone(workspace) if PLACES in needed else ()


def _moved(tree: Tree) -> Iterator[Finding]:
    is_reference = re.compile(tree.dialect.references).fullmatch
    about: dict[str, list[tuple[str, Whereabouts]]] = defaultdict(list)
    for path, own in tree.index.facts(WHEREABOUTS):
        for said in own if speaks_of_now(tree, path) else ():
            about[said.subject].append((path, said))
    for statements in about.values():
        living = [each for each in statements if is_reference(each[0])]
        if not living or len(statements) > _COMMON:
            continue
        source, truth = max(living, key=lambda each: tree.dated(each[0])[0])
        for path, said in statements:
            if (
                said.value != truth.value
                and not is_reference(path)
                and same_scope(tree, path, source)
            ):
                yield Finding(
                    "drift",
                    "suggestion",
                    path,
                    said.line,
                    f"It says {quoted_line(tree, path, said.line)}; the living reference "
                    f"{source}:{truth.line} says {quoted_line(tree, source, truth.line)}.",
                    target=source,
                    brief=f"{said.value} or {truth.value}",
                    word="differs",
                    other_line=truth.line,
                    mark=said.subject,
                )


def _gone(workspace: Workspace) -> Iterator[Finding]:
    host, dialect = workspace.host, workspace.tree.dialect
    is_reference = re.compile(dialect.references).fullmatch
    places = list(_places(workspace))
    declared_gone = {
        place.name: (path, place.line)
        for path, place in places
        if place.gone and is_reference(path)
    }
    is_own = _is_about_this_machine(host)
    elsewhere = {path for path, place in places if is_own and _is_foreign(place.name)}
    for path, (name, line, gone) in places:
        if gone:
            continue
        source, source_line = declared_gone.get(name, (path, 0))
        # A shared runbook describes any host.
        about_here = is_own and (
            is_reference(path) or dialect.name == "brain" or dialect.is_one_project
        )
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
            finding = Finding(
                "drift",
                "suggestion",
                path,
                line,
                message,
                target=name,
                brief=name,
                mark=name,
                cause=f"{name} is not on this machine",
            )
            # Every server and device has an /etc and a /usr.
            is_ours = is_reference(path) or host.expand(name).is_relative_to(host.home)
            if is_ours and path not in elsewhere:
                yield finding
            elif is_ours or path not in elsewhere:
                yield finding.doubted("It may mean another machine.")


def _places(workspace: Workspace) -> Iterator[tuple[str, Place]]:
    tree = workspace.tree
    for path, found in tree.index.facts(PLACES):
        if tree.is_note(path) and tree.is_current(path) and not is_journal(path):
            yield from ((path, place) for place in found)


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


def _is_foreign(name: str) -> bool:
    """Such as /sdcard/Download, where there is no /sdcard."""
    top, _, rest = name[1:].partition("/")
    return name.startswith("/") and bool(rest) and not os.path.lexists(f"/{top}")
