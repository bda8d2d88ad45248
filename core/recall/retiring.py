"""An agent retires a note. With approval on, it only asks to, in a file beside its pending notes."""

from dataclasses import replace
from typing import NamedTuple

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import one_line
from notedesk.core.curate.actions import NoteActions
from notedesk.core.curate.editor import Editor
from notedesk.core.notes.settings.host import Host
from notedesk.core.store import events
from notedesk.core.store.pending import (
    FOLDER,
    PendingNote,
    author_folder,
    emptied_by,
    pending_notes,
    waiting_files,
)
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard.verdict import screen

RETIREMENT = ".retire"


class Retirement(NamedTuple):
    author: str
    note: str
    content: bytes

    @property
    def path(self) -> str:
        return f"{FOLDER}/{self.author}/{self.note}{RETIREMENT}"

    @property
    def reason(self) -> str:
        return one_line(text_of(self.content))


def pending_retirements(host: Host) -> list[Retirement]:
    return [
        Retirement(author, path.removesuffix(RETIREMENT), content)
        for author, path, content in waiting_files(host, RETIREMENT)
    ]


def agent_retire_plan(workspace: Workspace, path: str, reason: str, agent: str) -> Plan:
    _require_harmless(reason)
    # Made either way, so that what could not be done is refused now.
    at_once = NoteActions(workspace, path, Actor.AGENT, reason).retire()
    if not workspace.host.settings.approval:
        return at_once
    if any(asked.note == path for asked in pending_retirements(workspace.host)):
        raise NotedeskError(f"Retiring {path} already waits for approval.", "Leave it to a person.")
    asked = Retirement(author_folder(agent), path, f"{one_line(reason)}\n".encode(errors="replace"))
    editor = Editor.of(workspace, Actor.AGENT)
    editor.put(asked.path, asked.content)
    return editor.plan(
        f"Asked to retire {path}",
        events.curation("note", asked.path, "saved", asked.reason, author=asked.author),
        remark="It waits for a person's approval, and until then the note stays in briefs.",
    )


def own_pending_at(host: Host, path: str, agent: str) -> PendingNote | None:
    """An agent with no name cannot be told from another, so it has none."""
    waiting = pending_notes(host) if agent else []
    return next((note for note in waiting if note.path == path and note.is_by(agent)), None)


def withdraw_plan(workspace: Workspace, own: PendingNote, reason: str) -> Plan:
    """Nobody else was given a pending lesson, so its author needs no approval to take it back."""
    _require_harmless(reason)
    editor = Editor.of(workspace, Actor.AGENT)
    editor.put(own.path, None)
    plan = editor.plan(
        f"Withdrew {own.path}",
        events.curation("note", own.path, "withdrawn", reason, author=own.author),
        remark="It no longer waits for approval.",
    )
    return replace(plan, prune=emptied_by(workspace.host, own.path))


def _require_harmless(reason: str) -> None:
    if found := screen(reason).reasons:
        raise NotedeskError(f"The reason holds {', '.join(found)}.", "Leave that out.")
