"""Makes the commit that was shown. It changes no file in the folder, and never pushes."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError, StaleError, UsageError
from notedesk.core.base.git.checkout import Checkout
from notedesk.core.base.git.hooked import Ended, signals_held
from notedesk.core.base.git.objects import Blob
from notedesk.core.base.git.run import GitError
from notedesk.core.base.hashing import digest
from notedesk.core.base.paths import read_file
from notedesk.core.base.strings import listing
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.commit.lines import EntangledError, has_same_words
from notedesk.core.review.commit.pending import Pending, PendingFile, obstacle_to, restaged
from notedesk.core.store.apply import record_observed
from notedesk.core.store.committed import MENDED, Anchor, Committed
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Change, Plan, actor_of
from notedesk.core.store.transaction import stale


class Made(NamedTuple):
    commit: str
    said: str  # by the hooks


def not_in_git(host: Host) -> NotedeskError:
    return NotedeskError(
        f"{host.tree} is not in a git repository.",
        "Its changes are already saved. To keep it in git, run `git init` there.",
    )


def commit(pending: Pending, message: str) -> Made:
    """Our lock is not held: a hook may run Notedesk, and may take minutes."""
    checkout = pending.checkout
    if not message.strip():
        raise UsageError("The commit message is empty.", "Give one, or use the drafted one.")
    if obstacle := obstacle_to(pending.host, checkout):
        raise obstacle
    if checkout.current_head() != checkout.head:
        raise StaleError("The branch has moved, so nothing was committed.", "Look again and retry.")
    for file in pending.files:
        if read_file(file.change.file) != file.current:
            raise stale(file.change.name)
    ids = checkout.store_all(
        {file.path: file.change.after for file in pending.files if file.change.after is not None}
    )
    blobs = {f.path: Blob(ids[f.path], f.mode) if f.path in ids else None for f in pending.files}
    followed = checkout.head

    def follow_early() -> None:
        """A post-commit hook may be slow, and until then the index holds the commit's reverse."""
        nonlocal followed
        with suppress(GitError):
            if (head := checkout.current_head()) != followed:
                _bring_index_along(checkout)
                followed = head

    with signals_held() as signals:
        ended = checkout.commit(blobs, message, signals, follow_early)
        made = Made(checkout.current_head(), ended.said)
        if made.commit == checkout.head:
            if signals or ended.status < 0:
                raise GitError("The commit was interrupted.", "Nothing was committed or staged.")
            raise _refusal(ended, _way_on(pending))
        try:
            if made.commit != followed:
                _bring_index_along(checkout)
        except GitError as error:
            raise GitError(
                f"Committed {made.commit[:7]}, but git's index could not follow: {error.message}",
                "Run `git reset -- PATH` for each path in `git show --stat`.",
            ) from error
        with suppress(
            OSError, NotedeskError
        ):  # without them, the commit's time says nearly as much
            _remember(pending)
    return made


def _way_on(pending: Pending) -> str:
    """Records what a formatter made of our files, or a retry would offer it the same text.

    Nothing tells a hook's write from an agent's at the same moment, so new words wait for review.
    """
    changes, mends, said = list[Change](), list[Change](), []
    for host, files in _by_tree(pending):
        own = [
            Change(
                f.change.file, os.path.relpath(f.change.file, host.tree.resolve()), f.current, now
            )
            for f in files
            if f.current is not None and f.change.file != host.ledger.resolve()
            if (now := read_file(f.change.file)) not in (f.current, None)
        ]
        changes += own
        if not (mended := tuple(c for c in own if has_same_words(c.before, c.after))):
            continue
        mends += mended
        title = f"{MENDED} {listing([change.name for change in mended])}"
        record_observed(host, Plan(title, mended, by=actor_of(host.environment)))
        said.append(f"{title}. Look at that, and commit again to include it.")
    if reworded := [change.name for change in changes if change not in mends]:
        said.append(
            f"A hook or an agent changed the words of {listing(reworded)} meanwhile. "
            "Review that, and commit with --accepted to include it."
        )
    return " ".join(said) or (
        "Mend what a hook or the signer objects to, and retry. "
        "A note that you mend outside Notedesk must be committed with git."
    )


def _refusal(ended: Ended, way_on: str) -> GitError:
    return GitError(
        "git refused the commit"
        + (f":\n{ended.said}" if ended.said else ", and no hook said why."),
        f"Nothing was committed or staged. {way_on}",
    )


def _bring_index_along(checkout: Checkout) -> None:
    """For each path in the commit, also one that a hook added."""
    changed = checkout.changed_since_head()
    staged = checkout.staged(changed)
    blobs: dict[str, Blob | None] = {}
    for path, (old, new) in changed.items():
        own = staged.get(path)
        if own in (old, new) or (own and own.holds(b"")):
            blobs[path] = new
        elif own:
            with suppress(EntangledError):  # a hook's doing; the person's staged text stands
                text = restaged(*(checkout.content(path, b, like=None) for b in (old, new, own)))
                blobs[path] = own if text is None else checkout.store(path, text, own.mode)
    checkout.stage(blobs)
    checkout.refresh_index()


def _remember(pending: Pending) -> None:
    for host, files in _by_tree(pending):
        new = {
            file.path: Anchor(digest(file.change.after), file.last_entry, pending.skipped)
            for file in files
            if file.change.after is not None and file.last_entry
        }
        with own_lock(host):
            Committed(host).note(new)


def _by_tree(pending: Pending) -> Iterator[tuple[Host, list[PendingFile]]]:
    return ((host, list(files)) for host, files in groupby(pending.files, lambda file: file.host))
