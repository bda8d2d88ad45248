"""Everything that talks to a remote."""

import os
from collections.abc import Callable
from pathlib import Path

from notedesk.core.base.git.run import GitError, git, git_text

# Git's own default would send this host's name and its user's address, which nobody confirmed.
NOBODY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Notedesk"), ("EMAIL", "notedesk@example.invalid"))
}
_SHA256_DIGITS = 64


class PatchError(GitError):
    pass


def remote_branches(url: str, timeout: float) -> dict[str, str]:
    """Each branch's commit, and that of HEAD."""
    listing = git(None, "ls-remote", "--", url, "HEAD", "refs/heads/*", timeout=timeout)
    return {name: id_ for id_, name in map(str.split, os.fsdecode(listing).splitlines())}


def default_branch(branches: dict[str, str]) -> str | None:
    usual = ("HEAD", "refs/heads/main", "refs/heads/master")
    return next((name for name in usual if name in branches), None)


def download(
    folder: Path, url: str, report: Callable[[str], None], *, unshallow: bool, timeout: int
) -> None:
    """Make `folder` a clone of `url` with its whole history, or bring it up to date."""
    # GitPython takes longer to import than a whole run with nothing to fetch.
    from notedesk.core.base.git.fetch import fetch_origin

    if not folder.exists():
        init_for(url, folder, timeout)
        git(folder, "remote", "add", "--", "origin", url)
    git(folder, "remote", "set-url", "--", "origin", url)
    fetch_origin(folder, report, unshallow=unshallow, timeout=timeout)
    git_text(folder, "remote", "set-head", "origin", "--auto")


def init_for(url: str, folder: Path, timeout: float, *, bare: bool = False) -> None:
    """Git transfers nothing between repositories that hash differently."""
    options = ("--bare", "--template=") if bare else ()
    algorithm = _hash_algorithm(url, timeout, will_push=bare)
    # With the variable, a git that is too old gets as far as being told so.
    git(
        None, "init", "-q", *options, "--", str(folder), environment={"GIT_DEFAULT_HASH": algorithm}
    )


def _hash_algorithm(url: str, timeout: float, will_push: bool) -> str:
    if ids := remote_branches(url, timeout).values():
        return "sha256" if any(len(id_) == _SHA256_DIGITS for id_ in ids) else "sha1"
    from tempfile import TemporaryDirectory  # slow to import, and few remotes are empty

    # An empty remote tells only a clone, and before git 2.41 only a push.
    with TemporaryDirectory(prefix="notedesk-") as name:
        clone = ("clone", "-q", "--bare", "--template=", "--", url, name)
        git(None, *clone, timeout=timeout, environment={"GIT_DEFAULT_HASH": "sha1"})
        asked = ("--git-dir=.", "rev-parse", "--show-object-format")
        algorithm = git(Path(name), *asked).decode().strip()
        if algorithm == "sha1" and will_push and _refuses_our_hashes(Path(name), url, timeout):
            return "sha256"
        return algorithm


def _refuses_our_hashes(bare: Path, url: str, timeout: float) -> bool:
    trial = ("push", "-q", "--dry-run", "--no-verify", "--", url, ":refs/heads/notedesk-trial")
    try:
        git(bare, "--git-dir=.", *trial, timeout=timeout)
    except GitError as error:
        return "hash algorithm" in error.message
    return False


def fetch_history(folder: Path, timeout: float) -> None:
    """Deepen a shallow clone, and leave its tip where it is."""
    git(folder, "fetch", "-q", "--unshallow", "--refmap=", "origin", "HEAD", timeout=timeout)


def push_patch(url: str, ref: str, *, start: str, patch: str, message: str, timeout: float) -> None:
    """Push `ref` as one commit on top of the remote's `start`.

    It is made in a repository of its own: the clones are the Mind Maintainer's too.
    """
    from tempfile import TemporaryDirectory  # slow to import, and few runs push

    with TemporaryDirectory(prefix="notedesk-") as name:
        folder = Path(name)
        init_for(url, folder, timeout)
        git(folder, "fetch", "-q", "--depth=1", "--", url, start, timeout=timeout)
        git(folder, "read-tree", "FETCH_HEAD")
        try:
            git(
                folder,
                "apply",
                "--cached",
                "--recount",
                "--whitespace=nowarn",
                stdin=patch.encode(),
            )
        except GitError as error:
            raise PatchError(error.message, error.hint) from None
        tree = git_text(folder, "write-tree")
        arguments = ("commit-tree", "--no-gpg-sign", "-p", "FETCH_HEAD", tree)
        commit = git(folder, *arguments, stdin=message.encode(), environment=NOBODY)
        git(folder, "push", "-q", "--", url, f"{commit.decode().strip()}:{ref}", timeout=timeout)
