"""Pushes a proposal as a new branch of the shared repository, for a pull request."""

from pathlib import Path
from tempfile import TemporaryDirectory

from notedesk.core.curate.new_note import slug
from notedesk.core.errors import NotedeskError
from notedesk.core.gitcli import GitError, git, git_text
from notedesk.core.proposals.proposal import PREFIX, Proposal
from notedesk.core.reconcile.remotes import (
    default_branch,
    notes_remote,
    remote_branches,
    skills_remote,
    url_of,
)

# Git's own default would send this host's name and its user's address, which nobody confirmed.
_NOBODY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "Notedesk"), ("EMAIL", "notedesk@example.invalid"))
}


def push(proposal: Proposal) -> str:
    """The branch's name. It ends in the proposal's id, so a retry finds it."""
    host = proposal.host
    url = url_of(host, (skills_remote if proposal.target == "skills" else notes_remote)(host))
    if not (url and proposal.patch):
        lack = "The draft holds no patch." if url else "No shared repository is set for its target."
        raise NotedeskError(lack, "Send it as a Linear issue.")
    timeout, suffix = host.settings.git_timeout, f"-{proposal.id[:8]}"
    try:
        branches = remote_branches(url, timeout)
        earlier = (
            ref
            for ref in branches
            if ref.startswith("refs/heads/hive-mind/") and ref.endswith(suffix)
        )
        ref = next(earlier, None)
        if ref is None:
            ref = f"refs/heads/hive-mind/{slug(proposal.title.removeprefix(PREFIX))}{suffix}"
            _push_new(proposal, url, default_branch(branches) or "HEAD", ref, timeout)
    except GitError as error:
        raise NotedeskError(
            f"Could not push: {error.message}", "The draft is kept; try again."
        ) from None
    return ref.removeprefix("refs/heads/")


def _push_new(proposal: Proposal, url: str, start: str, ref: str, timeout: int) -> None:
    """In a repository of its own: the clones are the Mind Maintainer's too, and are never written to."""
    with TemporaryDirectory(prefix="notedesk-") as name:
        folder = Path(name)
        git(folder, "init", "-q")
        git(folder, "fetch", "-q", "--depth=1", "--", url, start, timeout=timeout)
        git(folder, "read-tree", "FETCH_HEAD")
        try:
            git(
                folder,
                "apply",
                "--cached",
                "--recount",
                "--whitespace=nowarn",
                stdin=proposal.patch.encode(),
            )
        except GitError as error:
            raise NotedeskError(
                f"The patch does not fit shared as it is now ({error.message.rstrip('.')}).",
                "Sync, discard this draft, and propose again.",
            ) from None
        arguments = (
            "commit-tree",
            "--no-gpg-sign",
            "-p",
            "FETCH_HEAD",
            git_text(folder, "write-tree"),
        )
        commit = (
            git(folder, *arguments, stdin=proposal.text.encode(), environment=_NOBODY)
            .decode()
            .strip()
        )
        git(folder, "push", "-q", "--", url, f"{commit}:{ref}", timeout=timeout)
