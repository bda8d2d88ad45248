"""The shared sources of a tree, and bringing their clones up to date."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import DamagedError, NotedeskError, from_os_error
from notedesk.core.base.git.repository import is_ancestor
from notedesk.core.base.git.run import GitError, MissingGitError, without_credentials
from notedesk.core.base.git.transfer import default_branch, download, fetch_history, remote_branches
from notedesk.core.base.git.urls import is_same_repository
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.clone import Check, Clone
from notedesk.core.review.reconcile.guidance import download_guidance
from notedesk.core.store.locks import run_lock

Progress = Callable[[str], None]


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


def remote_at(host: Host, url: str) -> Remote | None:
    """The shared source that a URL leads to, if any."""
    sources = ((remote, url_of(host, remote)) for remote in remotes(host))
    return next((remote for remote, own in sources if own and is_same_repository(url, own)), None)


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
        clone = Clone(remote.folder, host.cache)
        if clone.is_shallow and clone.is_whole():
            failures += _attempt(
                f"history of the {remote.label}", lambda r=remote: _deepen(host, r)
            )
    return failures


def _attempt(label: str, work: Callable[..., None]) -> list[NotedeskError]:
    try:
        work()
    except GitError as error:
        is_missing = isinstance(error, MissingGitError)
        hint = error.hint if is_missing else "Check the URL, the network and your keys."
        return [GitError(f"Could not fetch the {label}: {error.message}", hint)]
    except NotedeskError as error:
        return [error]
    except OSError as error:
        return [from_os_error(error, f"fetch the {label}")]
    return []


def _located(host: Host, url: str) -> str:
    """A path is relative to the tree, wherever the command is run from."""
    return url if not url or ":" in url else str(host.tree / host.expand(url))


def _deepen(host: Host, remote: Remote) -> None:
    timeout = host.settings.git_timeout
    # Asked before the run lock is taken, so that a dead remote never holds up a run.
    remote_branches(url_of(host, remote), min(timeout, 10))
    with run_lock(host):
        fetch_history(remote.folder, timeout)


def _update(host: Host, remote: Remote, notices: list[str], progress: Progress | None) -> None:
    clone, url = Clone(remote.folder, host.cache), url_of(host, remote)
    if not url:
        raise DamagedError(
            f"The clone {remote.folder} is damaged, and no longer says where it came from.",
            "Give the URL with `notedesk init --shared URL` or `--skills URL`.",
        )

    def report(text: str) -> None:
        if progress:
            progress(f"fetching {remote.label} {text}".strip())

    report("")
    asked, branches = clock.now(), remote_branches(url, host.settings.git_timeout)
    tip = branches.get(default_branch(branches) or "")
    is_whole = clone.exists and clone.is_whole()
    before = clone.head if is_whole else None
    if not is_whole or clone.is_shallow or tip != before:
        with run_lock(host):
            if not (is_whole and _caught_up(host, clone, url, report)):
                notices += _clone_afresh(host, remote, url, report)
        after = Clone(remote.folder, host.cache).head
        if before and after and not is_ancestor(remote.folder, before, after):
            notices.append(
                f"The history of the {remote.label} ({without_credentials(url)}) was rewritten. "
                "Changes that rest on the lost commits wait for a person."
            )
    clone.mark_checked(Check(asked, [name.removeprefix("refs/heads/") for name in branches]))


def _caught_up(host: Host, clone: Clone, url: str, report: Progress) -> bool:
    """The remote has just answered, so a failure is likely the clone's, such as a stale lock."""
    try:
        _download(host, clone.folder, url, report)
    except (GitError, DamagedError):
        return False
    return True


def _clone_afresh(host: Host, remote: Remote, url: str, report: Progress) -> list[str]:
    """A clone appears whole or not at all: the maintainer stops at a half-made one."""
    import shutil  # slow to import for a sync that finds nothing new

    folder = remote.folder
    fresh, aside = (folder.with_name(f".{folder.name}.{state}") for state in ("new", "damaged"))
    shutil.rmtree(fresh, ignore_errors=True)
    _download(host, fresh, url, report)
    notices = []
    if os.path.lexists(folder):
        shutil.rmtree(aside, ignore_errors=True)
        folder.rename(aside)
        notices.append(f"The clone of the {remote.label} was damaged, and was made afresh.")
    fresh.rename(folder)
    return notices


def _download(host: Host, folder: Path, url: str, report: Progress) -> None:
    is_shallow = Clone(folder, host.cache).is_shallow
    download(folder, url, report, unshallow=is_shallow, timeout=host.settings.git_timeout)
    Clone(folder, host.cache).check_out_head()
