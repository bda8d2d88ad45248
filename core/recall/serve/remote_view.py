"""What the holder of a token may be given. Here the scope is access control, so doubt hides a note."""

import os
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from notedesk.core.base.errors import UsageError
from notedesk.core.notes.agents.codex import MEMORIES
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.repositories import PROJECTS, owner_of
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.notes.tree import Tree
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.serve.scope import (
    OutOfScopeError,
    below_projects,
    is_about_the_host,
    is_of,
    mentioned_in,
    short_names,
)
from notedesk.core.recall.serve.tokens import Token, read_tokens
from notedesk.core.recall.serve.tree_owner import TreeOwner
from notedesk.core.store.pending import PendingNote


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
    def known_pending(self) -> list[PendingNote]:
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
        if self._owner.is_one_project or self.tree.dialect.name == MEMORIES.name:
            return False  # neither has global notes: Codex sums up all its sessions there
        return below_projects(path) is None and not is_about_the_host(path)

    def _is_its_own(self, path: str) -> bool:
        limits, below = self.limits or (), below_projects(path)
        if below is None:
            return self._owner.is_one_project and self._owner.repository in limits
        if any(is_of(repository, below) for repository in limits):
            return True
        return owner_of(self.tree, PROJECTS + below) in self._short_names

    @cached_property
    def _short_names(self) -> set[str]:
        """A brain's `projects/name/` is its own, unless another known repository has that name."""
        if self.tree.dialect.name != "brain":
            return set()
        limits = set(self.limits or ())
        known = {name for token in read_tokens(self.host) for name in token.repositories or ()}
        for below in filter(None, map(below_projects, self.tree.index.paths())):
            owner = owner_of(self.tree, PROJECTS + below) or ""
            if "/" in owner and not any(is_of(repository, below) for repository in limits):
                parts = owner.split("/")
                known |= {"/".join(parts[:end]) for end in range(2, len(parts) + 1)}
        taken = {short for other in known - limits for short in short_names(other)}
        return {short for own in limits for short in short_names(own)} - taken

    @cached_property
    def _mixed(self) -> set[str]:
        """Pages that list, name or stand for a note out of reach. Any of their lines may be about it."""
        if self.limits is None:
            return set()
        tree, in_reach = self.tree, self._is_within_limits
        listing = {
            outline.page for outline in tree.catalogue.outlines() if not in_reach(outline.path)
        }
        naming = {
            path
            for path in tree.index.search("projects", tree.index.count() + 1, (), None).hits
            if in_reach(path)
            and not self._is_its_own(path)
            and any(tree.has(each) and not in_reach(each) for each in mentioned_in(tree.text(path)))
        }
        linked = {path for path, real in _links(tree) if not in_reach(real)}
        return listing | naming | linked

    @cached_property
    def _owner(self) -> TreeOwner:
        return TreeOwner(self.host, self.tree)


def _links(tree: Tree) -> Iterator[tuple[str, str]]:
    """Each page that is reached through a symlink, with its real path from the tree."""
    root, resolved = os.path.realpath(tree.root), cache(os.path.realpath)
    for path in tree.index.paths():
        file = f"{root}/{path}"
        if os.path.islink(file) or resolved(os.path.dirname(file)) != os.path.dirname(file):
            yield path, os.path.relpath(os.path.realpath(file), root)
