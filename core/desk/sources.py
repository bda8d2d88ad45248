"""Where the inbox's items come from. A source is imported only for a tree that uses it."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError
from notedesk.core.base.git.unmerged import unmerged_if_any
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.settings.pool_membership import Membership
from notedesk.core.review.reconcile.presence import has_shared_source
from notedesk.core.store.items import Source
from notedesk.core.store.mirror_settings import is_mirrored
from notedesk.core.store.pending import FOLDER as PENDING
from notedesk.core.store.workspace import Workspace


class ListedSource(NamedTuple):
    name: str  # of a `Source`, below `notedesk.core`
    is_used: Callable[[Workspace], object] = lambda _: True  # quick, and never wrongly false
    runs_rules: bool = False  # so neither the first frame nor `changes` waits for it

    def opened(self, workspace: Workspace) -> Source[Any]:
        module, _, name = self.name.partition(":")
        source: Source[Any] = getattr(import_module(f"notedesk.core.{module}"), name)(workspace)
        return source


def _may_have_conflicts(workspace: Workspace) -> bool:
    host, tree = workspace.host, workspace.tree
    if tree.copies or any(tree.index.listing(Trait.MARKERS)):
        return True
    root = repository_root(host.tree.resolve())
    try:
        return bool(root and unmerged_if_any(root, host.cache))
    except GitError:
        return False


def _has_pending_notes(workspace: Workspace) -> bool:
    return not workspace.host.holds_instructions and (workspace.host.tree / PENDING).is_dir()


def _has_review_files(workspace: Workspace) -> bool:
    return (workspace.host.runs / "review").is_dir()


# Within a group of the inbox, items stand in this order.
SOURCES = [
    ListedSource("desk.host_source:HostSource"),
    ListedSource("desk.conflict_source:ConflictSource", _may_have_conflicts),
    ListedSource("desk.ledger_source:LedgerSource", lambda w: w.ledger.damage),
    ListedSource("review.reconcile.inbox:DivergenceSource", lambda w: has_shared_source(w.host)),
    ListedSource("sync.mirror.inbox:MirrorSource", lambda w: is_mirrored(w.host)),
    ListedSource("desk.values_source:ValuesSource"),
    ListedSource("recall.approval:ApprovalSource", _has_pending_notes),
    ListedSource(
        "desk.tidy_source:TidySource", lambda w: (w.host.state / Stored.TIDY_DRAFT).exists()
    ),
    ListedSource("sync.proposals.inbox:DraftSource", _has_review_files),
    ListedSource(
        "recall.fixes.inbox:FixSource",
        lambda w: (
            w.tree.is_fresh
            and not w.host.holds_instructions
            and Membership(w.host.environment).is_on
        ),
    ),
    ListedSource("sync.proposals.sent:SentSource", _has_review_files),
    ListedSource("desk.finding_source:FindingSource", runs_rules=True),
]
