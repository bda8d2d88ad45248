"""Why an empty inbox would not mean that all is well. Calm is claimed only when there is none."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from notedesk.core.curate.check import IN_INBOX
from notedesk.core.curate.finding import Finding
from notedesk.core.errors import NotedeskError
from notedesk.core.git.clone import Clone
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.tree import Tree
from notedesk.core.reconcile.remotes import remotes
from notedesk.core.reconcile.skills import SkillsArea
from notedesk.core.reconcile.survey import Survey
from notedesk.core.settings.host import Host
from notedesk.core.store.journal import read_journal
from notedesk.core.sync.run_record import last_failure
from notedesk.core.text import count


class Concern(NamedTuple):
    brief: str  # for a status bar
    text: str


def concerns(host: Host, tree: Tree, survey: Survey, findings: list[Finding]) -> Iterator[Concern]:
    with suppress(NotedeskError):
        if failure := last_failure(host):
            yield Concern("sync failed", f"The last sync failed: {failure}")
    for error in survey.failures:
        yield Concern("not compared", str(error))
    for remote in remotes(host) if not survey.failures else ():
        if not Clone(remote.folder, host.cache).exists:
            text = f"The {remote.label} have never been fetched, so nothing was compared with them."
            yield Concern("not fetched", text)
    if survey.in_shared.get(SkillsArea.name) == {}:
        yield Concern("no skills", "The skills repository offers no skill.")
    if errors := [f for f in findings if f.severity == "error" and f.rule not in IN_INBOX]:
        number, first = count(len(errors), "error"), errors[0]
        yield Concern(number, f"Checks has {number}, such as {first.rule} in {first.path}.")
    if not survey.divergences and tree.index.count() == len(tree.pages_with(Trait.UNREADABLE)):
        yield Concern("no notes", f"No note could be read in {host.tree}.")
    for file in read_journal(host).damaged:
        text = f"An entry of the history is damaged, and cannot be undone. Move {file} away."
        yield Concern("history damaged", text)
