"""The short entry that a review pass leaves in ledger/YYYY-MM.md, for agents to read."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from notedesk.core.base import clock
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError, OldGitError
from notedesk.core.base.git.stop import operation_in
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import one_line
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.source import EditableText
from notedesk.core.store.apply import apply_fresh
from notedesk.core.store.journal import entries
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Change, Plan
from notedesk.core.store.undo import net_of_undos

_LISTED = 8


def monthly_page(host: Host) -> Path | None:
    """Only a tree with a `ledger/` folder has one."""
    file = host.tree / "ledger" / f"{clock.today():%Y-%m}.md"
    return (
        file
        if not host.holds_instructions and file.parent.is_dir() and host.contains(file)
        else None
    )


def record_pass(host: Host, applied: Collection[str], patience: float) -> None:
    """`applied` are the ids of the pass's plans. One that was undone again changed nothing."""
    if not (applied and (file := monthly_page(host))):
        return
    with suppress(GitError, OldGitError):
        if (root := repository_root(host.tree.resolve())) and operation_in(root):
            return  # an unstaged edit would keep git from continuing
    titles = [
        one_line(entry.title).removeprefix("Redid: ")
        for entry in net_of_undos(entry for entry in entries(host) if entry.id in applied)
        if not entry.bookkeeping
    ]
    if titles:
        with own_lock(host, patience):
            apply_fresh(host, lambda: _plan(file, titles))


def _plan(file: Path, titles: list[str]) -> Plan:
    name, before = f"ledger/{file.name}", read_file(file)
    bullets = [f"- {title}" for title in titles[:_LISTED]]
    if len(titles) > _LISTED:
        bullets.append(f"- and {len(titles) - _LISTED} more; `notedesk log` has them all")
    page = EditableText.decode(before or f"# Ledger {file.stem}\n".encode(), name)
    after = page.appended([f"## {clock.today()} - Notedesk review", "", *bullets]).encode()
    return Plan(
        f"Noted the review in {name}", (Change(file, name, before, after),), bookkeeping=True
    )
