"""Asks one repository's history about the citations of many notes."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.run import GitError
from notedesk.core.curate.references.citations import Citation, CitationKind
from notedesk.core.curate.references.identifiers import Identifiers
from notedesk.core.curate.references.loss import Loss, Witness
from notedesk.core.curate.references.past import CommitSummary, Past
from notedesk.core.curate.references.paths import Paths
from notedesk.core.curate.references.projects import CitingPage
from notedesk.core.curate.references.removals import Removals
from notedesk.core.curate.references.tasks import Tasks
from notedesk.core.curate.references.timing import Written, when_written
from notedesk.core.curate.references.wording import Stance
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.tree import Tree


class DeadReference(NamedTuple):
    loss: Loss
    commit: CommitSummary
    top: Path
    was_known: bool  # to whoever last wrote the line


class Inquiry:
    """Citations pass through it one by one, and it keeps only the suspects."""

    def __init__(self, past: Past, host: Host) -> None:
        self.past = past
        self.unaccounted = 0  # missing, in a clone too shallow to say why
        self._removals = Removals(past)
        paths = Paths(past, self._removals, host.tree, host.home)
        self._witnesses: dict[CitationKind, Witness] = {
            **{kind: paths for kind in CitationKind if kind.is_path},
            **{
                kind: Tasks(past, kind)
                for kind in (CitationKind.MAKE, CitationKind.JUST, CitationKind.SCRIPT)
            },
        }
        if host.settings.check_identifiers:
            self._witnesses[CitationKind.IDENTIFIER] = Identifiers(past)
        self.failures: dict[Witness, GitError] = {}  # one that fails does not stop the others
        self._suspects: dict[Witness, list[Loss]] = defaultdict(list)

    def hear(self, page: CitingPage, citation: Citation) -> None:
        witness = self._witnesses.get(citation.kind)
        if witness is None or witness in self.failures:
            return
        try:
            if loss := witness.suspect(page, citation):
                self._suspects[witness].append(loss)
            elif self.past.is_shallow:
                self.unaccounted += witness.is_unaccounted_for(page, citation)
        except GitError as error:
            self.failures[witness] = error

    def verdicts(self, tree: Tree) -> Iterator[DeadReference]:
        losses: list[Loss] = []
        for witness, suspects in self._suspects.items():
            try:
                losses += witness.confirmed(suspects)
            except GitError as error:
                self.failures[witness] = error
        commits = self.past.commits({loss.commit for loss in losses})
        timings = when_written(self.past, self._removals, losses)
        for loss, written in zip(losses, timings, strict=True):
            commit = commits[loss.commit]
            is_older = written is Written.WITH_THE_NOTE and _is_dated_before(
                tree, loss.page, commit
            )
            was_known = written is Written.REWRITTEN
            if _was_left_behind(loss, Written.BEFORE if is_older or was_known else written):
                yield DeadReference(loss, commit, self.past.top, was_known)


def _was_left_behind(loss: Loss, written: Written) -> bool:
    """Where git cannot tell when the line was written, the line must leave no doubt."""
    is_plain = loss.citation.stance is Stance.RELIES
    if written is Written.UNKNOWN:
        return is_plain and loss.is_exact
    return written is Written.BEFORE and (is_plain or loss.is_exact)


def _is_dated_before(tree: Tree, page: CitingPage, commit: CommitSummary) -> bool:
    card = tree.index.card(page.name)
    return card is not None and "" < card.day < commit.day
