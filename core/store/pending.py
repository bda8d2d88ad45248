"""Notes that wait for a person's approval, in a hidden folder that no index or scan includes."""

import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.notes.note import Note
from notedesk.core.notes.page import Page
from notedesk.core.notes.settings.host import Host

FOLDER = ".pending"


class PendingNote(NamedTuple):
    author: str
    destination: str  # its path once approved
    content: bytes

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.author}/{self.destination}"

    @property
    def text(self) -> str:
        return text_of(self.content)

    @property
    def note(self) -> Note:
        return Page.decoded(self.path, self.content).note

    def is_by(self, agent: str) -> bool:
        return self.author == author_folder(agent)


def author_folder(agent: str) -> str:
    return re.sub(r"[^\w-]+", "-", agent.lower()).strip("-")[:60] or "_unnamed"


def pending_notes(host: Host) -> list[PendingNote]:
    return [
        PendingNote(*found) for suffix in (".md", ".mdc") for found in waiting_files(host, suffix)
    ]


def waiting_files(host: Host, suffix: str) -> list[tuple[str, str, bytes]]:
    """Each with its author, its path below the author's folder, and its content."""
    root, found = host.tree / FOLDER, []
    for file in sorted(root.glob(f"*/**/*{suffix}")) if root.is_dir() else ():
        author, *rest = file.relative_to(root).parts
        with suppress(NotedeskError):
            if host.contains(file) and (content := read_file(file)) is not None:
                found.append((author, "/".join(rest), content))
    return found


def emptied_by(host: Host, path: str) -> tuple[Path, ...]:
    """The folders that removing a note may leave empty."""
    return tuple(folder for folder in (host.tree / path).parents if host.tree in folder.parents)
