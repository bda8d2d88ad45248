"""A `[[name]]` that leads to no note may mean a skill, or a note that is yet to be written."""

import os
from collections.abc import Collection
from functools import cached_property

from notedesk.core.base.git.repository import repository_root
from notedesk.core.notes.git_history import last_commits
from notedesk.core.notes.resolver import name_in
from notedesk.core.notes.settings.places import project_of
from notedesk.core.notes.targets import loose, stem
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.markdown.links import Link, LinkKind

_INSTALLED = (
    *(f"{agent}/skills" for agent in (".claude", ".agents", ".codex")),
    *(f".claude/{kind}" for kind in ("commands", "agents", "rules", "memory")),
)


class Unwritten:
    def __init__(self, workspace: Workspace) -> None:
        self._host, self._tree = workspace.host, workspace.tree

    def names_a_skill(self, link: Link) -> bool:
        """Or a command, a subagent, a rule or a team's note: the project's, or the person's own."""
        return link.kind is LinkKind.WIKI and name_in(link).rpartition(":")[2] in self._installed

    def may_be(self, link: Link) -> bool:
        """Claude Code invites such links. Elsewhere, git has to show that no note had the name."""
        if self._host.holds_instructions:
            return link.kind is LinkKind.WIKI  # it means a note of some memory
        if link.kind is not LinkKind.WIKI or name_in(link) in self._committed:
            return False
        return self._tree.dialect.describes_a_project or bool(self._committed)

    @cached_property
    def _committed(self) -> Collection[str]:
        return {loose(stem(path)) for path in last_commits(self._tree.root, self._tree.cache)}

    @cached_property
    def _installed(self) -> Collection[str]:
        project = project_of(self._tree.root) or repository_root(self._tree.root)
        folders = (top / f for top in (project, self._host.home) if top for f in _INSTALLED)
        listings = (next(os.walk(folder), ("", [], [])) for folder in folders)
        return {loose(stem(name)) for _, inner, files in listings for name in (*inner, *files)}
