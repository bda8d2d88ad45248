"""Pushes a proposal as a new branch of the shared repository, for a pull request."""

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.run import GitError
from notedesk.core.base.git.transfer import PatchError, default_branch, push_patch, remote_branches
from notedesk.core.curate.new_note import slug
from notedesk.core.review.reconcile.remotes import (
    notes_remote,
    skills_remote,
    url_of,
)
from notedesk.core.sync.proposals.proposal import PREFIX, Proposal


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
            start = default_branch(branches) or "HEAD"
            push_patch(
                url, ref, start=start, patch=proposal.patch, message=proposal.text, timeout=timeout
            )
    except PatchError as error:
        raise NotedeskError(
            f"The patch does not fit shared as it is now ({error.message.rstrip('.')}).",
            "Sync, discard this draft, and propose again.",
        ) from None
    except GitError as error:
        raise NotedeskError(
            f"Could not push: {error.message}", "The draft is kept; try again."
        ) from None
    return ref.removeprefix("refs/heads/")
