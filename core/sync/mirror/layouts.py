"""How a tree lies in the remote: its branch, its files and its commits, plain or encrypted."""

import base64
import hmac
import json
import os
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import Any

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.store import StoredCommit
from notedesk.core.base.hashing import short_id
from notedesk.core.base.records import parsed
from notedesk.core.store.mirror_settings import Mirror
from notedesk.core.sync.mirror.key import Key

_PLAIN, _ENCRYPTED = "notedesk/", "notedesk-age/"
_FACTS, _SEAL = "Notedesk: ", "Seal: "
_NAME_FILE = "name.age"
_ONE_KIND = "A remote is either plain or has one key."

Facts = dict[str, Any]  # what a commit of ours says of itself


class Layout(ABC):
    branch: str

    def __init__(self, name: str) -> None:
        self._name = unicodedata.normalize("NFC", name)  # a Mac may spell a folder's accents apart

    @abstractmethod
    def check_remote(self, branches: Collection[str]) -> None:
        """Raises if the remote's other trees are kept another way."""

    @abstractmethod
    def file_of(self, path: str) -> str: ...

    @abstractmethod
    def packed(self, path: str, content: bytes) -> bytes: ...

    @abstractmethod
    def unpacked(self, file: str, stored: bytes) -> tuple[str, bytes] | None:
        """A note's path and content. None for a file that is no note."""

    @abstractmethod
    def message(self, subject: str, facts: Facts, tree: str, parent: str) -> str: ...

    @abstractmethod
    def facts(self, commit: StoredCommit) -> Facts | None:
        """None for a commit that we did not make."""

    def first_files(self) -> dict[str, bytes]:
        return {}


class Plain(Layout):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        name = self._name
        slug = re.sub(r"[^a-z0-9_]+", "-", name.lower()).strip("-")[:100]
        self.branch = _PLAIN + (
            slug if slug == name else f"{slug}-{short_id(name)[:8]}".lstrip("-")
        )

    def check_remote(self, branches: Collection[str]) -> None:
        if self.branch not in branches and holds_encrypted_trees(branches):
            raise NotedeskError(
                f"The mirror is encrypted, and this tree has no key. {_ONE_KIND}",
                "Copy the key from another of your machines, and name it with --key FILE.",
            )

    def file_of(self, path: str) -> str:
        return path

    def packed(self, path: str, content: bytes) -> bytes:
        return content

    def unpacked(self, file: str, stored: bytes) -> tuple[str, bytes] | None:
        return file, stored

    def message(self, subject: str, facts: Facts, tree: str, parent: str) -> str:
        return f"{subject}\n\n{_FACTS}{json.dumps(facts)}\n"

    def facts(self, commit: StoredCommit) -> Facts | None:
        return parsed(_trailer(commit, _FACTS), Facts)


class Encrypted(Layout):
    """Each note is an age file of its path, a line feed and its content, under a keyed hash.

    Age finds a changed file, but not one that was removed or put back. So each commit is sealed.
    """

    def __init__(self, name: str, key: Key) -> None:
        super().__init__(name)
        self._key = key
        self._own = _folder_of(key)
        self.branch = self._own + key.tag("tree", self._name)[:24]

    def check_remote(self, branches: Collection[str]) -> None:
        if any(branch.startswith(self._own) for branch in branches):
            return
        if holds_encrypted_trees(branches):
            raise NotedeskError(
                f"{self._key.file} is the wrong key for this mirror.",
                "Copy the key from another of your machines.",
            )
        if any(branch.startswith(_PLAIN) for branch in branches):
            raise NotedeskError(
                f"The mirror already holds notes that are not encrypted. {_ONE_KIND}",
                "Leave out --key, or use a new, empty repository.",
            )

    def file_of(self, path: str) -> str:
        tag = self._key.tag("note", self._name, path)
        return f"{tag[:2]}/{tag[2:32]}.age"

    def packed(self, path: str, content: bytes) -> bytes:
        return self._key.encrypt(os.fsencode(path) + b"\n" + content)

    def unpacked(self, file: str, stored: bytes) -> tuple[str, bytes] | None:
        if file == _NAME_FILE:
            return None
        path, _, content = (self._key.decrypt(stored) or b"").partition(b"\n")
        if self.file_of(os.fsdecode(path)) != file:
            raise NotedeskError(
                f"{file} in the mirror is damaged, or was tampered with.",
                "Restore the remote from a backup, or join a new one.",
            )
        return os.fsdecode(path), content

    def message(self, subject: str, facts: Facts, tree: str, parent: str) -> str:
        hidden = base64.b64encode(self._key.encrypt(json.dumps(facts).encode())).decode()
        return f"Sync\n\n{_FACTS}{hidden}\n{_SEAL}{self._seal(tree, parent, hidden)}\n"

    def facts(self, commit: StoredCommit) -> Facts | None:
        hidden, given = _trailer(commit, _FACTS), _trailer(commit, _SEAL)
        seal = self._seal(commit.tree, commit.parents, hidden)
        if not hmac.compare_digest(seal.encode(), os.fsencode(given)):
            return None
        return parsed(self._key.decrypt(base64.b64decode(hidden)) or b"", Facts)

    def first_files(self) -> dict[str, bytes]:
        """So that a person with the key alone can tell the branches apart."""
        return {_NAME_FILE: self._key.encrypt(f"{self._name}\n".encode())}

    def _seal(self, tree: str, parents: str, hidden: str) -> str:
        return self._key.tag("commit", self._name, tree, parents, hidden)


def layout_of(mirror: Mirror, branches: Collection[str]) -> Layout:
    """Of a file's identities, the one whose branches those are."""
    if not mirror.key:
        return Plain(mirror.name)
    key = Key.read(Path(mirror.key))
    return Encrypted(
        mirror.name, key.among(lambda own: any(b.startswith(_folder_of(own)) for b in branches))
    )


def _folder_of(key: Key) -> str:
    return f"{_ENCRYPTED}{key.tag('key')[:12]}/"


def holds_encrypted_trees(branches: Collection[str]) -> bool:
    return any(branch.startswith(_ENCRYPTED) for branch in branches)


def _trailer(commit: StoredCommit, label: str) -> str:
    lines = reversed(commit.message.split("\n"))
    return next((line.removeprefix(label) for line in lines if line.startswith(label)), "")
