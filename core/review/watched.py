"""The files that a review covers: the tree's pages, its settings, its guidance file and its skills."""

import os
import stat
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.paths import is_inside, tilde
from notedesk.core.notes.agents import named_by
from notedesk.core.notes.index.opening import folder_of
from notedesk.core.notes.note_index import Listed
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import TREE_FILE
from notedesk.core.notes.tree import Tree
from notedesk.core.review.reconcile import guidance
from notedesk.core.review.reconcile.skills import LITTER
from notedesk.core.store.accepted import GUIDANCE, SKILLS, ReviewArea, file_of, take_first_sight
from notedesk.core.store.first_sight import content_or_stand_in


class Watched:
    def __init__(self, host: Host, tree: Tree) -> None:
        self._host = host
        self._tree = tree

    @cached_property
    def areas(self) -> list[ReviewArea]:
        """The home folder's guidance and skills have nothing to do with a stranger's tree."""
        host, settings = self._host, self._host.settings
        if host.holds_instructions:
            return [ReviewArea.NOTES]
        # Opened with its project, that file is among the instructions.
        is_projects = host.agents_file.parent != host.home and not host.project
        has_guidance = host.is_codex or settings.shared or is_projects
        covers = {
            ReviewArea.NOTES: True,
            ReviewArea.GUIDANCE: has_guidance and not is_inside(host.agents_file, host.tree),
            ReviewArea.SKILLS: host.is_codex or settings.skills or host.tree.name == "brain",
            ReviewArea.SETTINGS: True,
        }
        return [area for area, is_covered in covers.items() if is_covered]

    def take_first_sight(self) -> None:
        take_first_sight(self._host, {area: self._files(area) for area in self.areas})

    def hashes(self) -> Iterator[tuple[str, str]]:
        """By key."""
        pages = ((page.path, page.digest) for page in self._pages())
        others = (a for a in self.areas if a is not ReviewArea.NOTES)
        for key, hash_ in chain(pages, ((k, "") for a in others for k, _ in self._files(a))):
            if found := hash_ or digest_or_none(self.content(key)):
                yield key, found

    def content(self, key: str) -> bytes | None:
        file = self.file(key)
        return None if os.path.isdir(file) and key[-1] != "/" else content_or_stand_in(file)

    def is_gone(self, key: str) -> bool:
        """And not just ignored, or no longer watched."""
        if ReviewArea.of(key) not in self.areas:
            return False
        host = self._host
        is_personal = host.holds_instructions and host.project != host.tree
        agent = named_by(key) if is_personal else None
        if agent and host.project and not agent.works_in(host.account, host.project):
            return False
        try:
            return stat.S_ISDIR(os.lstat(self.file(key)).st_mode)
        except OSError as error:
            return isinstance(error, FileNotFoundError | NotADirectoryError)

    def covers(self, real: str) -> bool:
        """Whether the file, given with its symlinks followed, is under this review."""
        host, areas = self._host, self.areas
        is_within = real.startswith(self._top) and not host.holds_instructions
        return (
            real in self._beside
            or (is_within and folder_of(host, {}).would_list(real.removeprefix(self._top)))
            or (ReviewArea.GUIDANCE in areas and real == os.path.realpath(host.agents_file))
            or (ReviewArea.SKILLS in areas and is_inside(Path(real), host.skills))
        )

    def file(self, key: str) -> Path:
        return file_of(self._host, key)

    def name(self, key: str) -> str:
        """As people type it."""
        if key != GUIDANCE:
            return key.removeprefix("/") if key.startswith(SKILLS) else key
        file = self._host.agents_file
        return tilde(file, self._host.home) if self._tree.has(file.name) else file.name

    @cached_property
    def _top(self) -> str:
        return os.path.join(os.path.realpath(self._host.tree), "")

    @cached_property
    def _beside(self) -> set[str]:
        return set(map(os.path.realpath, self._tree.companions.values()))

    def _pages(self) -> Iterator[Listed]:
        for page in self._tree.index.listing():
            is_skill = page.path.startswith("../skills/") and ReviewArea.SKILLS in self.areas
            if not is_skill:
                yield page

    def _files(self, area: ReviewArea) -> Iterator[tuple[str, Path]]:
        if area is ReviewArea.NOTES:
            yield from ((card.path, self.file(card.path)) for card in self._pages())
        elif area is ReviewArea.SKILLS:
            yield from self._skills()
        elif os.path.lexists(
            self.file(key := GUIDANCE if area is ReviewArea.GUIDANCE else TREE_FILE)
        ):
            yield key, self.file(key)

    def _skills(self) -> Iterator[tuple[str, Path]]:
        root = self._host.skills
        for top, folders, names in os.walk(root):
            folders[:] = [
                name for name in folders if name[0] != "." and not LITTER.search(f"{name}/")
            ]
            for file in (Path(top, name) for name in names if not LITTER.search(name)):
                if not file.is_symlink():
                    yield SKILLS + str(file.relative_to(root)), file


def note_first_sight(host: Host, tree: Tree) -> str:
    """So that changes count from now, and not from the first review. Returns why it failed, if it did."""
    try:
        Watched(host, tree).take_first_sight()
    except (NotedeskError, OSError) as error:
        return str(error)
    return ""


def merge_path_of(key: str) -> str:
    """The path by which a merge with shared, and the ledger, know the file."""
    if key.startswith(SKILLS):
        return key.removeprefix(SKILLS).partition("/")[0]
    return guidance.PATH if key == GUIDANCE else key
