"""Which memory of a project a typed path is in: from here, bare in the main one, or as listed."""

import os
from collections.abc import Iterator
from pathlib import Path

from notedesk.cli.common import host_for, project_for
from notedesk.core.base.errors import UsageError
from notedesk.core.base.strings import one_name
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.project import Project, own_memories
from notedesk.core.store.plan import Actor, actor_of


def memory_for(tree: str | None, *typed: str) -> tuple[Host, list[str]]:
    """The memory that has the first of these pages, and each as that memory's tree understands it."""
    if actor_of(os.environ) is not Actor.PERSON:  # an agent is given one memory
        return host_for(tree), list(typed)
    project = project_for(tree)
    if (first := _found(project, typed[0])) is None and project.main.holds_instructions:
        return host_for(tree), list(typed)
    host, paths = first[0] if first else project.main, []
    for text in typed:
        own, path = _found(project, text, host) or (host, text)
        if own.state != host.state:
            raise _apart(text, host)
        paths.append(path)
    return host, paths


def new_path_in(host: Host, typed: str) -> str:
    """For a page that is not there yet."""
    files = list(_meanings(host, typed)) if typed and host.project else []
    if own := next((file for file in files if file.is_relative_to(host.tree)), None):
        return f"{own}{'/' * typed.endswith('/')}"
    others = own_memories(host.account, host.project) if host.project else ()
    if any(file.is_relative_to(memory) for memory in others for file in files):
        raise _apart(typed, host)
    return typed


def _found(project: Project, typed: str, near: Host | None = None) -> tuple[Host, str] | None:
    """A bare name is looked for in `near`, or else in the main memory."""
    main = project.main
    if project.root is None:
        return None
    here, listed = _meanings(main, typed)
    bare = (Path(os.path.normpath(host.file(typed))) for host in (near, main) if host)
    for file in filter(os.path.isfile, (here, *bare, listed)):
        # The main memory may have others inside it, but only in hidden folders.
        is_mains = file.is_relative_to(main.tree) and not main.holds_instructions
        if is_mains and "/." not in f"/{file.relative_to(main.tree)}":
            return main, str(file)
        memories = (host for host in project.hosts()[0] if not host.holds_instructions)
        if holders := [host for host in memories if file.is_relative_to(host.tree)]:
            return max(holders, key=lambda host: len(host.tree.parts)), str(file)
    return None


def _meanings(host: Host, typed: str) -> Iterator[Path]:
    """From here, and from the project."""
    for start in (Path.cwd(), host.project or host.tree):
        yield Path(os.path.normpath(start / host.expand(typed)))


def _apart(typed: str, host: Host) -> UsageError:
    return UsageError(
        f"{one_name(typed)} is not in the same memory, {host.spelled(host.tree)}.",
        "`notedesk note promote PATH --to FOLDER` moves a note to another.",
    )
