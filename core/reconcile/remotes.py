"""The shared sources of a tree, and bringing their clones up to date."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from notedesk.core.errors import NotedeskError
from notedesk.core.gitcli import GitError, git, git_text, without_credentials
from notedesk.core.notes.scan import Progress
from notedesk.core.reconcile.clone import Clone
from notedesk.core.reconcile.guidance import download_guidance
from notedesk.core.settings.host import Host
from notedesk.core.store.locks import run_lock


class Remote(NamedTuple):
    label: str
    folder: Path
    configured: str  # without one, the clone's own origin serves


class Fetched(NamedTuple):
    failures: list[NotedeskError]
    notices: list[str]


def notes_remote(host: Host) -> Remote:
    url = host.maintainer_setting("SHARED_NOTES_REPO_URL") or host.settings.shared
    return Remote("shared notes", host.clones / "shared-durable-notes", _located(host, url))


def skills_remote(host: Host) -> Remote:
    url = host.maintainer_setting("SKILLS_REPO_URL") or host.settings.skills
    return Remote("shared skills", host.clones / "codex-skills", _located(host, url))


def remotes(host: Host) -> list[Remote]:
    both = notes_remote(host), skills_remote(host)
    return [remote for remote in both if remote.configured or remote.folder.exists()]


def url_of(host: Host, remote: Remote) -> str:
    return remote.configured or Clone(remote.folder, host.cache).origin


def fetch(host: Host, progress: Progress | None = None, *, missing_only: bool = False) -> Fetched:
    """Update every source. One that fails does not stop the others."""
    notices: list[str] = []
    failures = []
    for remote in remotes(host):
        if not (missing_only and remote.folder.exists()):
            failures += _attempt(remote.label, lambda r=remote: _update(host, r, notices, progress))
    failures += _attempt("shared guidance", lambda: download_guidance(host, missing_only))
    return Fetched(failures, notices)


def deepen(host: Host) -> list[NotedeskError]:
    """Fetch the history behind shallow clones, and leave their tips where they are."""
    failures = []
    for remote in remotes(host):
        if Clone(remote.folder, host.cache).is_shallow:
            failures += _attempt(
                f"history of the {remote.label}", lambda r=remote: _deepen(host, r)
            )
    return failures


def _attempt(label: str, work: Callable[..., None]) -> list[NotedeskError]:
    try:
        work()
    except GitError as error:
        hint = (
            error.hint if "Install" in error.hint else "Check the URL, the network and your keys."
        )
        return [GitError(f"Could not fetch the {label}: {error.message}", hint)]
    except NotedeskError as error:
        return [error]
    return []


def _located(host: Host, url: str) -> str:
    """A path is relative to the tree, wherever the command is run from."""
    return url if not url or ":" in url else str(host.tree / host.expand(url))


def _deepen(host: Host, remote: Remote) -> None:
    timeout = host.settings.git_timeout
    remote_branches(url_of(host, remote), min(timeout, 10))
    with run_lock(host):
        git(
            remote.folder,
            "fetch",
            "-q",
            "--unshallow",
            "--refmap=",
            "origin",
            "HEAD",
            timeout=timeout,
        )


def remote_branches(url: str, timeout: float) -> dict[str, str]:
    """Asked before the run lock is taken, so that a dead remote never holds up a run."""
    listing = git(None, "ls-remote", "--", url, "HEAD", "refs/heads/*", timeout=timeout)
    return {name: id_ for id_, name in map(str.split, os.fsdecode(listing).splitlines())}


def default_branch(branches: dict[str, str]) -> str | None:
    return next(
        (n for n in ("HEAD", "refs/heads/main", "refs/heads/master") if n in branches), None
    )


def _update(host: Host, remote: Remote, notices: list[str], progress: Progress | None) -> None:
    clone, url = Clone(remote.folder, host.cache), url_of(host, remote)
    if remote.folder.exists() and not clone.exists:
        raise NotedeskError(f"{remote.folder} is not a git clone.", "Move it away and fetch again.")
    report = (
        (lambda text: progress(f"fetching {remote.label} {text}".strip())) if progress else None
    )
    if report:
        report("")
    branches = remote_branches(url, host.settings.git_timeout)
    tip = branches.get(default_branch(branches) or "")
    before = clone.head
    if not clone.exists or clone.is_shallow or tip != before:
        with run_lock(host):
            _transfer(host, clone, url, report)
        after = Clone(remote.folder, host.cache).head
        if before and after and git_text(remote.folder, "merge-base", before, after) != before:
            notices.append(
                f"The history of the {remote.label} ({without_credentials(url)}) was rewritten. "
                "Changes that rest on the lost commits wait for a person."
            )
    (remote.folder / ".git/notedesk-checked").touch()


def _transfer(host: Host, clone: Clone, url: str, report: Progress | None) -> None:
    from notedesk.core.reconcile.transfer import download

    # A clone appears whole or not at all: the maintainer stops at a half-made one.
    folder = clone.folder if clone.exists else clone.folder.with_name(f".{clone.folder.name}.new")
    if not clone.exists:
        shutil.rmtree(folder, ignore_errors=True)
    download(folder, url, clone.is_shallow, host.settings.git_timeout, report)
    if head := Clone(folder, host.cache).head:
        git(folder, "checkout", "-q", "--force", "--detach", head)
    if folder != clone.folder:
        folder.rename(clone.folder)
