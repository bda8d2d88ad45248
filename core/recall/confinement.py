"""Keeps a lesson from ending a note that its author could not retire. Its mere words might."""

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_add import add_entry
from notedesk.core.errors import NotedeskError
from notedesk.core.markdown.document import parse
from notedesk.core.notes.entries import IndexEntry, read_entries
from notedesk.core.notes.source import Source
from notedesk.core.notes.status import ENDED, status_word
from notedesk.core.notes.targets import path_in, stem
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.store.plan import Actor


def require_confined(view: AgentView, path: str, source: Source, summary: str) -> None:
    """No refusal depends on a note that the agent may not see, so none confirms one."""
    if view.may_change(None):
        return
    if not view.may_change(path):
        raise NotedeskError(
            "You may not save a note for every repository.", "Save it for one of yours."
        )
    trial = Editor(view.host, view.tree, Actor.AGENT)
    trial.put(path, source)
    note = trial.note(path)
    named = (view.tree.lineage.resolve(path, claim.reference) for claim in note.claims)
    if not all(map(view.may_change, named)):
        raise NotedeskError(
            "The lesson supersedes something that is not a note of your repositories.",
            "Leave that out, and `flag` the note if it is wrong.",
        )
    entries = _new_entries(trial, path, summary)
    if note.lists_notes or not all(_only_lists(entry, path) for entry in entries):
        raise NotedeskError(
            "The lesson would read as an index of other notes, or as their status.",
            "Start it with a plain sentence.",
        )


def _new_entries(trial: Editor, path: str, summary: str) -> list[IndexEntry]:
    page = trial.tree.catalogue.page_for(path)
    if page is None:
        return []
    before = set(trial.source(page).text.splitlines())
    add_entry(trial, path, summary)
    added = [line.strip() for line in trial.source(page).text.splitlines() if line not in before]
    return [entry for entry in read_entries(parse("\n".join(added))) if entry.leads]


def _only_lists(entry: IndexEntry, path: str) -> bool:
    return stem(path_in(entry.link)) == stem(path) and status_word(entry.mark) not in ENDED
