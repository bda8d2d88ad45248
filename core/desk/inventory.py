"""All that Notes lists: the tree's pages, the guidance file and the skills, each against shared."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.notes.agents.prompt import PartKind
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.review.reconcile import guidance
from notedesk.core.review.reconcile.divergence import Divergence
from notedesk.core.review.reconcile.shared_notes import NotesArea
from notedesk.core.review.reconcile.skills import SkillsArea
from notedesk.core.review.reconcile.survey import Survey
from notedesk.core.review.watched import Watched
from notedesk.core.store.accepted import GUIDANCE, SKILLS, ReviewArea
from notedesk.core.store.workspace import Workspace

_SKILLS_BESIDE = "../skills/"  # in a layout whose skills are pages of the tree


class FileKind(StrEnum):
    NOTE = "note"
    SKILL = "skill"
    GUIDANCE = "guidance"


class SharedStanding(StrEnum):
    """Against shared. Where nothing is shared, a file has none."""

    DIFFERS = "differs"
    LOCAL = "local"
    SAME = "same"


class Readership(StrEnum):
    """By the agents. A note of which neither can be said has none."""

    READ = "read"
    NEVER_READ = "never-read"


class Extra(NamedTuple):
    """The guidance file, or a skill's SKILL.md, where that is no page of the tree."""

    key: str  # as in `store/accepted.py`
    name: str
    file: Path
    kind: FileKind
    day: date

    def text(self) -> str:
        try:
            return text_of(read_file(self.file))
        except NotedeskError as error:
            return f"({error.message})\n"


class Tags(NamedTuple):
    """What a filter may ask of an entry."""

    key: str
    kind: FileKind
    standing: SharedStanding | None
    status: str
    is_pinned: bool
    day: date
    readership: Readership | None = None


class Inventory:
    """An entry's key is a page's path, or an extra's key."""

    def __init__(self, workspace: Workspace, survey: Survey) -> None:
        self._workspace, self._survey = workspace, survey
        self._host, self._tree = workspace.host, workspace.tree

    @cached_property
    def extras(self) -> dict[str, Extra]:
        watched, found = Watched(self._host, self._tree), {}
        keys = [GUIDANCE] if ReviewArea.GUIDANCE in watched.areas else []
        if ReviewArea.SKILLS in watched.areas:
            folders = (file.parent.name for file in self._host.skills.glob("[!.]*/SKILL.md"))
            keys += [f"{SKILLS}{folder}/SKILL.md" for folder in sorted(folders)]
        for key in keys:
            file = watched.file(key)
            with suppress(OSError):
                day = date.fromtimestamp(os.stat(file).st_mtime)
                if file not in self._tree.companions.values():
                    found[key] = Extra(key, watched.name(key), file, kind_of(key), day)
        return found

    def standing(self, key: str) -> SharedStanding | None:
        area, path = shared_name(key)
        in_shared = self._survey.in_shared.get(area)
        if in_shared is None or leaves_tree(path):
            return None
        if divergence := self.divergence(key):
            is_there = divergence.shared or divergence.moved_to
            return SharedStanding.DIFFERS if is_there else SharedStanding.LOCAL
        return SharedStanding.SAME if path in in_shared else SharedStanding.LOCAL

    def kind_of(self, key: str) -> FileKind:
        if instruction := (self._host.instructions or {}).get(key):
            return FileKind.SKILL if instruction.part.kind is PartKind.SKILL else FileKind.GUIDANCE
        return kind_of(key)

    def divergence(self, key: str) -> Divergence | None:
        return self._divergences.get(shared_name(key))

    def tags(self) -> Iterator[Tags]:
        tree = self._tree
        marked = {listing.path for listing in tree.catalogue.notable if listing.entry.mark}
        for card in tree.index.cards():
            if not card.has(Trait.TEMPLATE):
                path = card.path
                status = tree.status_word(path) if path in marked else card.status
                pinned, day = card.has(Trait.PINNED), tree.day_of(card)
                kind, standing = self.kind_of(path), self.standing(path)
                yield Tags(path, kind, standing, status, pinned, day, self._readership(path))
        for key, extra in self.extras.items():
            yield Tags(key, extra.kind, self.standing(key), "", False, extra.day)

    def _readership(self, path: str) -> Readership | None:
        if (usage := self._workspace.usage) and usage.of(path).sessions:
            return Readership.READ
        return Readership.NEVER_READ if usage and usage.never_read(path) else None

    @cached_property
    def _divergences(self) -> dict[tuple[str, str], Divergence]:
        return {(d.area.name, d.area.local_name(d.path)): d for d in self._survey.divergences}


def review_key(key: str) -> str:
    return key.removeprefix("..") if key.startswith(_SKILLS_BESIDE) else key


def kind_of(key: str) -> FileKind:
    if key == GUIDANCE:
        return FileKind.GUIDANCE
    return FileKind.SKILL if review_key(key).startswith(SKILLS) else FileKind.NOTE


def shared_name(key: str) -> tuple[str, str]:
    """The name of its area, and its path there."""
    match kind_of(key):
        case FileKind.GUIDANCE:
            return guidance.GuidanceArea.name, guidance.PATH
        case FileKind.SKILL:
            return SkillsArea.name, review_key(key).removeprefix(SKILLS).partition("/")[0]
        case FileKind.NOTE:
            return NotesArea.name, key
