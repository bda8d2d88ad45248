"""The pool's git repository: a branch for each reporter, of one commit and one file."""

from collections.abc import Iterator
from contextlib import contextmanager

from notedesk.core.base.git.run import git
from notedesk.core.base.git.store import Store
from notedesk.core.notes.settings.pool_membership import REPORTER_ID, Membership
from notedesk.core.recall.fixes.received import ReporterBranch
from notedesk.core.recall.fixes.report import FILE, LARGEST_FILE, FixReport, decode, encode

_PREFIX = "fixes/"


def branch_of(reporter: str) -> str:
    return _PREFIX + reporter


class Pool:
    def __init__(self, store: Store) -> None:
        self._store = store

    def tips(self) -> dict[str, str]:
        """Each reporter's commit."""
        return {
            reporter: commit
            for branch, commit in self._store.remote_tips().items()
            if branch.startswith(_PREFIX)
            and REPORTER_ID.fullmatch(reporter := branch.removeprefix(_PREFIX))
        }

    def publish(self, reporter: str, reports: list[FixReport]) -> ReporterBranch:
        """The commit has no parent, so that what was withdrawn is in no history."""
        self._store.fetch([])
        tree = self._store.write_tree(None, {FILE: encode(reports)})
        commit = self._store.commit(tree, None, "Fixes")
        self._store.push(commit, branch_of(reporter), replacing=True)
        return ReporterBranch(commit, sorted(reports))

    def withdraw(self, reporter: str) -> None:
        self._store.fetch([])
        self._store.push(None, branch_of(reporter))

    def read(self, reporters: list[str]) -> dict[str, ReporterBranch]:
        if not reporters:
            return {}
        commits = list(self._store.fetch(map(branch_of, reporters)).values())
        blobs = self._small_files(commits)
        contents = self._store.read(filter(None, blobs))
        return {
            reporter: ReporterBranch(commit, decode(contents.get(blob, b"")))
            for reporter, commit, blob in zip(reporters, commits, blobs, strict=True)
        }

    def _small_files(self, commits: list[str]) -> list[str]:
        """Each one's blob, or nothing. Sizes come first, so that no huge file is ever read."""
        asked = "".join(f"{commit}:{FILE}\n" for commit in commits).encode()
        listing = git(self._store.folder, "--git-dir=.", "cat-file", "--batch-check", stdin=asked)
        rows = (line.split() for line in listing.decode().splitlines())
        return [row[0] if row[1] == "blob" and int(row[2]) <= LARGEST_FILE else "" for row in rows]


@contextmanager
def open_pool(membership: Membership, url: str, timeout: float) -> Iterator[Pool]:
    """Under the membership's lock. Nothing unscreened or withdrawn stays on this machine."""
    store = Store(membership.folder / "transfer.git", url, timeout)
    store.discard()
    try:
        yield Pool(store)
    finally:
        store.discard()
