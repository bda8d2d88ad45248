"""What the holder of a token may be given. Here the scope is access control, so doubt hides a note."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from notedesk.core.git.repository import repository_root
from notedesk.core.index.opening import read_tree
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.pending import Pending
from notedesk.core.recall.repository import repository_at
from notedesk.core.serve.scope import below_projects, is_of
from notedesk.core.serve.tokens import Token
from notedesk.core.settings.host import Host
from notedesk.core.settings.places import project_of


@dataclass(frozen=True, kw_only=True)
class RemoteView(AgentView):
    named: str | None  # the repository that the request is about
    limits: tuple[str, ...] | None  # as `Token.repositories`

    @classmethod
    def of(cls, host: Host, token: Token, repository: str | None) -> "RemoteView":
        tree = read_tree(host)
        return cls(host, tree, None, token.name, named=repository, limits=token.repositories)

    @cached_property
    def repository(self) -> str | None:
        return self.named

    @property
    def has_own_tree(self) -> bool:
        if self.named is None:
            return self._is_one_projects
        return self._is_one_projects and self.named == self._trees_repository

    @cached_property
    def visible(self) -> Collection[str] | None:
        return set(filter(self._may_know, self.tree.index.paths()))

    @property
    def known_pending(self) -> list[Pending]:
        return self.own_pending

    def may_see(self, path: str) -> bool:
        return super().may_see(path) and self._may_know(path)

    def may_change(self, path: str | None) -> bool:
        return self.limits is None or (path is not None and self._is_its_own(path))

    def is_in_scope(self, path: str) -> bool:
        return super().is_in_scope(path) and self._may_know(path)

    def _may_know(self, path: str) -> bool:
        # What lies beside the tree is about this machine.
        return not leaves_tree(path) and self._is_within_limits(path) and path not in self._mixed

    def _is_within_limits(self, path: str) -> bool:
        if self.limits is None or self._is_its_own(path):
            return True
        return below_projects(path) is None and not self._is_one_projects

    def _is_its_own(self, path: str) -> bool:
        limits, below = self.limits or (), below_projects(path)
        if below is None:
            return self._is_one_projects and self._trees_repository in limits
        return any(is_of(repository, below) for repository in limits)

    @cached_property
    def _mixed(self) -> set[str]:
        """Index pages that list others' notes. Any of their lines may be about those."""
        outlines = () if self.limits is None else self.tree.catalogue.outlines()
        return {outline.page for outline in outlines if not self._is_within_limits(outline.path)}

    @cached_property
    def _is_one_projects(self) -> bool:
        """Whether the notes outside `projects/` are one project's, and not global."""
        return self.tree.dialect.name == "claude" or self._project is not None

    @cached_property
    def _trees_repository(self) -> str | None:
        return repository_at(self._project) if self._project else None

    @cached_property
    def _project(self) -> Path | None:
        """A repository that holds only notes, or all of home, is nobody's project."""
        root = self.tree.root.resolve()
        if project := project_of(self.tree.root):
            return project
        around = repository_root(root)
        is_personal = self.host.is_codex or self.tree.dialect.name == "brain"
        if around in (None, root) or is_personal:
            return None
        return None if around and self.host.home.resolve().is_relative_to(around) else around
