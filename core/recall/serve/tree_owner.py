"""Whether a served tree is one project's memory, and whose."""

from functools import cached_property
from pathlib import Path

from notedesk.core.base.git.repository import repository_root
from notedesk.core.notes.repositories import repository_at
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.places import project_of
from notedesk.core.notes.tree import Tree


class TreeOwner:
    def __init__(self, host: Host, tree: Tree) -> None:
        self._host, self._tree = host, tree

    @cached_property
    def is_one_project(self) -> bool:
        """Then the notes outside `projects/` are that project's, and not global."""
        return self._tree.dialect.is_one_project or self._project is not None

    @cached_property
    def repository(self) -> str | None:
        return repository_at(self._project) if self._project else None

    def excludes(self, repository: str) -> bool:
        """Its project's agent loads the whole index, so no other's lesson may be put there."""
        return self.is_one_project and repository != self.repository

    @cached_property
    def _project(self) -> Path | None:
        """A repository that holds only notes, or all of home, is nobody's project."""
        root = self._tree.root.resolve()
        if project := project_of(self._tree.root):
            return project
        around = repository_root(root)
        is_personal = self._host.is_codex or self._tree.dialect.name == "brain"
        if around in (None, root) or is_personal:
            return None
        return None if around and self._host.home.resolve().is_relative_to(around) else around
