"""Approving or rejecting what an agent saved or retired. It binds only an agent with no shell here."""

from dataclasses import replace
from functools import partial

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.hashing import short_id
from notedesk.core.curate.actions import NoteActions
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.new_note import require_loaded
from notedesk.core.notes.note import first_sentence, quoted_ending
from notedesk.core.recall.lesson_note import list_lesson
from notedesk.core.recall.lessons import free_destination
from notedesk.core.recall.retiring import Retirement, pending_retirements
from notedesk.core.store import events
from notedesk.core.store.items import Answer, Choice, Excerpt, Group, Item, Source
from notedesk.core.store.pending import PendingNote, author_folder, emptied_by, pending_notes
from notedesk.core.store.plan import Plan, combine, require_person
from notedesk.core.store.transaction import stale
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard import safe
from notedesk.core.text.guard.verdict import screen


class ApprovalSource(Source[Workspace]):
    def items(self) -> list[Item]:
        return pending_items(self.reading)


def pending_items(workspace: Workspace) -> list[Item]:
    return [
        *(_item(workspace, note) for note in pending_notes(workspace.host)),
        *(_retirement_item(workspace, asked) for asked in pending_retirements(workspace.host)),
    ]


def _shown(author: str) -> str:
    return "An agent" if author == author_folder("") else author


def _item(workspace: Workspace, note: PendingNote) -> Item:
    author = _shown(note.author)
    return Item(
        short_id("approval", note.path),
        "approval",
        note.path,
        f"{author} saved this note. Other agents get it only once you approve it.",
        Group.APPROVE,
        f"by {author.lower()}",
        lambda: [Excerpt(note.destination, note.text)],
        (
            Choice(
                "apply",
                "approves it, and adds its index entry",
                partial(_approve, workspace, note),
                label="approve",
            ),
            Choice("dismiss", "rejects it", partial(_reject, workspace, note), label="reject"),
        ),
        label=note.destination,
        facts={"author": note.author, "destination": note.destination},
        file=workspace.host.tree / note.path,
    )


def _approve(workspace: Workspace, note: PendingNote, answer: Answer) -> Plan:
    if reasons := screen(note.text).reasons:
        raise NotedeskError(f"The note holds {', '.join(reasons)}.", "Edit it first, or reject it.")
    editor = _taking(workspace, note, answer)
    others = (other for other in pending_notes(workspace.host) if other != note)
    path = free_destination(editor, note.destination, others)
    require_loaded(workspace.tree, path)
    editor.put(path, note.content)
    list_lesson(editor, path, first_sentence(quoted_ending(note.text) or note.note.summary))
    event = events.curation("note", path, "approved", answer.why, savedAs=note.path)
    plan = editor.plan(f"Approved {path}", event)
    return replace(plan, prune=emptied_by(workspace.host, note.path))


def _reject(workspace: Workspace, note: PendingNote, answer: Answer) -> Plan:
    event = events.curation("note", note.path, "rejected", answer.why)
    plan = _taking(workspace, note, answer).plan(f"Rejected {note.destination}", event)
    return replace(plan, prune=emptied_by(workspace.host, note.path))


def _retirement_item(workspace: Workspace, asked: Retirement) -> Item:
    tree, author = workspace.tree, _shown(asked.author)
    settle = partial(_settle_retirement, workspace, asked)
    return Item(
        short_id("approval", asked.path),
        "approval",
        asked.path,
        f"{author} asks to retire this note. Its reason: {safe(asked.reason)}",
        Group.APPROVE,
        f"retire, asks {author.lower()}",
        lambda: [Excerpt(asked.note, tree.text(asked.note))] if tree.has(asked.note) else [],
        (
            Choice("apply", "retires it", partial(settle, True), label="retire"),
            Choice("dismiss", "keeps the note", partial(settle, False), label="keep"),
        ),
        label=asked.note,
        facts={"author": asked.author, "retires": asked.note},
        file=workspace.host.tree / asked.path,
    )


def _settle_retirement(
    workspace: Workspace, asked: Retirement, is_granted: bool, answer: Answer
) -> Plan:
    verdict = "approved" if is_granted else "rejected"
    plan = _taking(workspace, asked, answer).plan(
        f"{verdict.capitalize()} retiring {asked.note}",
        events.curation("note", asked.path, verdict, answer.why),
    )
    if is_granted and workspace.tree.has(asked.note) and workspace.tree.is_current(asked.note):
        if reasons := screen(asked.reason).reasons:
            raise NotedeskError(f"The reason holds {', '.join(reasons)}.", "Reject it.")
        retired = NoteActions(workspace, asked.note, answer.by, asked.reason).retire()
        plan = combine(retired.title, [plan, retired])
    return replace(plan, prune=emptied_by(workspace.host, asked.path))


def _taking(workspace: Workspace, note: PendingNote | Retirement, answer: Answer) -> Editor:
    require_person(answer.by, "approve or reject a note")
    editor = Editor.of(workspace, answer.by)
    if editor.content(note.path) != note.content:
        raise stale(note.path)
    editor.put(note.path, None)
    return editor
