"""A divergence from the shared repository, as a merge to show or to decide."""

from functools import cached_property

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.review.reconcile import decide
from notedesk.core.review.reconcile.clone import Commit
from notedesk.core.review.reconcile.divergence import Divergence
from notedesk.core.review.reconcile.merges import files_of
from notedesk.core.store.items import Answer, MergeSource, SideName, SideNames
from notedesk.core.store.plan import Plan
from notedesk.core.store.seen_equal import BaseSource
from notedesk.core.text.merge.difference import Difference
from notedesk.core.text.merge.draft import Draft
from notedesk.core.text.merge.files import FileMerge, Files
from notedesk.core.text.merge.model import Side
from notedesk.core.text.merge.provenance import Cause, PastText, committed_texts


class SharedSource(MergeSource):
    def __init__(self, divergence: Divergence) -> None:
        super().__init__(id=divergence.id, path=divergence.local_path, label=divergence.label)
        self._divergence = divergence

    @property
    def sides(self) -> Difference[Files]:
        return files_of(self._divergence.difference)

    @property
    def names(self) -> SideNames:
        return SideNames(
            local=SideName("Local"),
            base=SideName("Last reviewed", _base_caption(self._divergence)),
            shared=SideName("Shared", shared_caption(self._divergence)),
        )

    def plan(self, draft: Draft, answer: Answer) -> Plan:
        return decide.merge(self._divergence, answer, draft)

    @cached_property
    def files(self) -> list[FileMerge]:
        return self._divergence.files  # the survey may have merged them already

    def past(self, side: Side, file: str) -> list[PastText]:
        divergence = self._divergence
        if side is Side.LOCAL:
            in_tree = divergence.area.in_tree and not divergence.pair.problem
            return committed_texts(divergence.area.host.tree / self.path) if in_tree else []
        return [
            PastText(cause_of(commit), version.files.get(file) if version else None)
            for commit, version in divergence.past
        ]

    def can_be_drafted(self) -> bool:
        if problem := self._divergence.pair.problem:
            raise NotedeskError(problem, "Nothing can be merged until then.")
        return not self._divergence.is_deletion


def cause_of(commit: Commit) -> Cause:
    return Cause(commit.id, commit.author, commit.when, commit.subject)


def commits_since_base(divergence: Divergence) -> list[Commit]:
    """Newest first. With no base among them, only the newest is sure to be news."""
    base = divergence.base.version.hash if divergence.base else None
    hashes = [version.hash if version else "" for _, version in divergence.past]
    return [commit for commit, _ in divergence.past[: hashes.index(base) if base in hashes else 1]]


def shared_caption(divergence: Divergence) -> str:
    commit = divergence.past[0].commit if divergence.past else None
    return f"{commit.id[:7]}, {clock.day(commit.when)}" if commit else ""


def _base_caption(divergence: Divergence) -> str:
    if divergence.base is None:
        return "none known"
    when = clock.day(divergence.base.when)
    captions = {
        BaseSource.REVIEWED: when,
        BaseSource.HISTORY: f"shared as of {when}",
        BaseSource.PROPOSED: f"with your proposal, merged {when}",
    }
    return captions.get(divergence.base.source, f"guessed: shared as of {when}")
