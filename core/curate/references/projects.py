"""Which project a note describes, and the project's own instructions for agents."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.paths import tilde
from notedesk.core.curate.page_kinds import is_sample
from notedesk.core.curate.references.past import Past
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import project_of
from notedesk.core.notes.tree import Tree

_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md")
_PROJECT_FILES = (
    *_INSTRUCTIONS,
    *(
        "README.md",
        ".gitignore",
        "Makefile",
        "package.json",
        "pyproject.toml",
        "go.mod",
        "Cargo.toml",
    ),
)


class CitingPage(NamedTuple):
    name: str  # as a finding gives it
    file: Path
    project: Path | None  # the folder that its paths count from


class Projects:
    def __init__(self, host: Host, tree: Tree) -> None:
        self._host = host
        self._tree = tree
        self._root = Path(os.path.realpath(tree.root))
        self._named: dict[str, Path | None] = {}

    @cached_property
    def main(self) -> Path | None:
        """What the tree as a whole describes."""
        if self.is_claude_memory:
            project = project_of(self._tree.root)
            return project and project.resolve()
        return None if self._host.is_personal else repository_root(self._root)

    @property
    def is_claude_memory(self) -> bool:
        return self._tree.root.name == "memory" and self._tree.root.parent.parent.name == "projects"

    @cached_property
    def unversioned(self) -> Path | None:
        """The project around a tree that has no git, such as one unpacked from an archive."""
        nearby = (f for f in self._root.parents[:3] if not self._host.home.is_relative_to(f))
        marked = (f for f in nearby if any(os.path.isfile(f / name) for name in _PROJECT_FILES))
        return next(marked, None)

    @property
    def may_have_one(self) -> bool:
        is_filed = self.is_claude_memory or self._tree.dialect.name == "brain"
        return bool(is_filed or self.main or self.unversioned)

    def page(self, path: str) -> CitingPage:
        parts = path.split("/")
        is_filed = self._tree.dialect.name == "brain" and parts[0] == "projects" and parts[2:]
        file = self._tree.companions.get(path) or self._root / path
        return CitingPage(path, file, self._checkout_named(parts[1]) if is_filed else self.main)

    def instructions(self, past: Past) -> Iterator[CitingPage]:
        """Each AGENTS.md and CLAUDE.md that is not a page of the tree already."""
        if self._host.home.is_relative_to(past.top):
            return  # a repository of dotfiles
        tracked = (path for path in past.files if path.endswith(_INSTRUCTIONS))
        for path in sorted({*tracked, *_INSTRUCTIONS, "CLAUDE.local.md"}):
            file = past.top / path
            is_another_kind = is_sample(path) or "/skills/" in f"/{path}"
            if is_another_kind or os.path.islink(file) or not os.path.isfile(file):
                continue
            if not self._root.is_relative_to(past.top):
                yield CitingPage(tilde(file, self._host.home), file, past.top)
            elif not self._tree.has(name := os.path.relpath(file, self._root)):
                yield CitingPage(name, file, past.top)

    def _checkout_named(self, name: str) -> Path | None:
        """The only repository of that name in the home folder, or up to two levels below it."""
        if name not in self._named:
            found = {place.resolve() for place in self._checkouts if place.name == name}
            self._named[name] = found.pop() if len(found) == 1 else None
        return self._named[name]

    @cached_property
    def _checkouts(self) -> list[Path]:
        patterns = ("[!.]*/" * depth + ".git" for depth in (1, 2, 3))
        return [mark.parent for pattern in patterns for mark in self._host.home.glob(pattern)]
