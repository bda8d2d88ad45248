"""What a review pass came to, and what of it git has yet to get."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.checkout import Checkout
from notedesk.core.desk.monthly import monthly_page
from notedesk.core.desk.timeline import changes_of
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.commit import shared_ledger
from notedesk.core.review.commit.pending import Pending, pending_commit
from notedesk.core.store.journal import JournalEntry, entries
from notedesk.core.store.plan import Change
from notedesk.core.store.undo import net_of_undos


@dataclass(frozen=True)
class PassSummary:
    decisions: list[JournalEntry]
    changes: dict[Path, list[Change]]  # a file has several only if someone wrote between them
    pending: Pending | None = None  # None outside a repository
    git_failure: str = ""
    can_share_ledger: bool = False
    monthly_page: str = ""  # its path in the tree, if the tree keeps one


def summarise_pass(host: Host, applied: Collection[str], *, with_accepted: bool) -> PassSummary:
    """`applied` are the ids of the pass's plans. One that was undone again changed nothing."""
    standing = net_of_undos(entry for entry in entries(host) if entry.id in applied)
    summary = PassSummary([e for e in standing if not e.bookkeeping], _net_changes(host, standing))
    try:
        if (checkout := Checkout.around(host.tree)) is None:
            return summary
        page = monthly_page(host)
        return replace(
            summary,
            pending=pending_commit(host, checkout, with_accepted=with_accepted),
            can_share_ledger=shared_ledger.refusal(host, checkout) is None,
            monthly_page=str(page.relative_to(host.tree)) if page else "",
        )
    except NotedeskError as error:
        return replace(summary, git_failure=str(error))


def _net_changes(host: Host, standing: list[JournalEntry]) -> dict[Path, list[Change]]:
    found: dict[Path, list[Change]] = {}
    for change in (change for entry in standing for change in changes_of(host, entry)):
        own = found.setdefault(change.file, [])
        follows = own and own[-1].after == change.before
        whole = replace(change, before=own.pop().before) if follows else change
        if whole.writes:
            own.append(whole)
    return {file: own for file, own in found.items() if own}
