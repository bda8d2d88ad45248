"""What a review pass came to, and what of it git has yet to get."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.desk.monthly import monthly_page
from notedesk.core.desk.timeline import changes_of
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.commit import shared_ledger
from notedesk.core.review.commit.joint import pending_commits
from notedesk.core.review.commit.pending import Pending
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


def summarise_pass(
    hosts: Sequence[Host], applied: Collection[str], *, with_accepted: bool
) -> PassSummary:
    """`applied` are the ids of the pass's plans. One that was undone again changed nothing.

    Of several repositories, it has the first with something to commit.
    """
    main = hosts[0]
    standing = [
        (host, entry)
        for host in hosts
        for entry in net_of_undos(entry for entry in entries(host) if entry.id in applied)
    ]
    decisions = {entry.id: entry for _, entry in standing if not entry.bookkeeping}
    changes = (
        change if host is main else replace(change, name=host.name_in_project(change.name))
        for host, entry in standing
        for change in changes_of(host, entry)
    )
    summary = PassSummary(list(decisions.values()), _net(changes))
    try:
        if not (every := pending_commits(hosts, with_accepted=with_accepted)):
            return summary
        page, is_mains = monthly_page(main), every[0].host is main
        return replace(
            summary,
            pending=every[0],
            can_share_ledger=is_mains and shared_ledger.refusal(main, every[0].checkout) is None,
            monthly_page=str(page.relative_to(main.tree)) if page and is_mains else "",
        )
    except NotedeskError as error:
        return replace(summary, git_failure=str(error))


def _net(changes: Iterable[Change]) -> dict[Path, list[Change]]:
    found: dict[Path, list[Change]] = {}
    for change in changes:
        own = found.setdefault(change.file, [])
        follows = own and own[-1].after == change.before
        whole = replace(change, before=own.pop().before) if follows else change
        if whole.writes:
            own.append(whole)
    return {file: own for file, own in found.items() if own}
