"""What the holder of a token may be given. Here the scope is access control, so doubt hides a note."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from notedesk.core.errors import UsageError
from notedesk.core.index.opening import read_tree
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.pending import Pending
from notedesk.core.serve.scope import OutOfScopeError, below_projects, is_of
from notedesk.core.serve.tokens import Token
from notedesk.core.serve.tree_owner import TreeOwner
from notedesk.core.settings.host import Host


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
        return self._owner.is_one_project and self.named in (None, self._owner.repository)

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

    def require_place_for_lesson(self, is_global: bool) -> None:
        if self.named is not None:
            if self._owner.excludes(self.named):
                raise OutOfScopeError(
                    f"This server holds one project's memory, and no lessons for {self.named}.",
                    "Nothing was saved. Ask its owner to serve a tree for that repository.",
                )
        elif self.limits is not None:
            raise UsageError(
                "The lesson needs a repository, and none is named.",
                f"Give `repo` as one of {', '.join(self.limits)}.",
            )
        elif not (is_global or self.has_own_tree):
            raise UsageError(
                "The lesson is for a repository, and none is named.",
                "Give `repo` as host/owner/name, or set `scope` to global.",
            )

    def is_in_scope(self, path: str) -> bool:
        return super().is_in_scope(path) and self._may_know(path)

    def _may_know(self, path: str) -> bool:
        # What lies beside the tree is about this machine.
        return not leaves_tree(path) and self._is_within_limits(path) and path not in self._mixed

    def _is_within_limits(self, path: str) -> bool:
        if self.limits is None or self._is_its_own(path):
            return True
        return below_projects(path) is None and not self._owner.is_one_project

    def _is_its_own(self, path: str) -> bool:
        limits, below = self.limits or (), below_projects(path)
        if below is None:
            return self._owner.is_one_project and self._owner.repository in limits
        return any(is_of(repository, below) for repository in limits)

    @cached_property
    def _mixed(self) -> set[str]:
        """Index pages that list others' notes. Any of their lines may be about those."""
        outlines = () if self.limits is None else self.tree.catalogue.outlines()
        return {outline.page for outline in outlines if not self._is_within_limits(outline.path)}

    @cached_property
    def _owner(self) -> TreeOwner:
        return TreeOwner(self.host, self.tree)
