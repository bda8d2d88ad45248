"""Paths and services that a note relies on, and that are no longer there."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from notedesk.core.curate.finding import Finding
from notedesk.core.curate.references.places import Place, read_places
from notedesk.core.curate.workspace import Workspace
from notedesk.core.git.repository import repository_root
from notedesk.core.markdown.links import is_markdown
from notedesk.core.notes.document import document_of
from notedesk.core.notes.targets import is_journal
from notedesk.core.regexes import lazy

_PASSING = ("/tmp/", "/run/", "/var/run/", "/dev/", "/proc/", "/sys/", "/mnt/", "/media/")
_BUILT = lazy(r"(?:^|/)(?:build|dist|target|out|node_modules|\.venv|\.git|tmp)/")


def drift(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    facts = {
        path: list(map(Place._make, found))
        for path, found in tree.index.derived("places", _derive)
        if tree.is_note(path) and tree.is_current(path) and not is_journal(path)
    }
    is_reference = re.compile(tree.dialect.references).fullmatch
    declared_gone = {
        place.name: (path, place.line)
        for path, found in facts.items()
        if is_reference(path)
        for place in found
        if place.gone
    }
    is_missing = _missing_test(workspace)
    for path, found in facts.items():
        for name, line, gone in {place.name: place for place in reversed(found)}.values():
            if gone:
                continue
            source, source_line = declared_gone.get(name, (path, 0))
            if source != path:
                message = f"It relies on {name}, which {source}:{source_line} says is gone."
                yield Finding(
                    "drift",
                    "suggestion",
                    path,
                    line,
                    message,
                    target=source,
                    brief=name,
                    other_line=source_line,
                    mark=name,
                )
            elif is_missing(name, bool(is_reference(path))):
                message = f"It names {name}, which no longer exists."
                yield Finding("drift", "suggestion", path, line, message, brief=name, mark=name)


def _missing_test(workspace: Workspace) -> Callable[[str, bool], bool]:
    """Only whether a path exists is asked. Nothing is read."""
    host, dialect = workspace.host, workspace.tree.dialect
    # Records describe their day, and a shared runbook describes any host.
    repository = repository_root(host.tree) if dialect.name in ("dated", "claude") else None
    is_own = host.is_codex or host.tree.is_relative_to(host.home)

    @cache
    def is_missing(name: str, in_reference: bool) -> bool:
        if name.startswith(("/", "~/")):
            file = host.expand(name)
            about_here = is_own and (in_reference or dialect.name in ("brain", "claude"))
            return about_here and not name.startswith(_PASSING) and _gone_from(file, file.parent)
        if repository is None or "/" not in name or ".." in name or _BUILT.search(name):
            return False
        if not os.path.splitext(name)[1] or (is_markdown(name) and (host.tree / name).exists()):
            return False
        return _gone_from(repository / name, repository / name.partition("/")[0])

    return is_missing


def _gone_from(file: Path, folder: Path) -> bool:
    """If the folder is not here either, the note is likely about another machine."""
    return folder != Path("/") and os.access(folder, os.X_OK) and not os.path.lexists(file)


def _derive(text: str) -> list[Place]:
    return list(read_places(document_of(text).prose))
