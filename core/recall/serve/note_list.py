"""All the notes that an agent may have, for one that keeps a copy in place of calling tools."""

from notedesk.core.notes.note import Note
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.text.guard import safe


def note_list(view: AgentView) -> list[dict[str, object]]:
    """Those that `brief --all` names, in order of path, and then its own that wait for approval."""
    tree = view.tree
    current = (card.path for card in view.briefable() if not view.withheld(card))
    return [
        *(_row(tree.page(path), tree.text(path), is_pending=False) for path in current),
        *(_row(own.note, own.text, is_pending=True) for own in view.own_pending),
    ]


def _row(note: Note, text: str, is_pending: bool) -> dict[str, object]:
    return {
        "path": safe(note.path),
        "title": safe(note.title),
        "text": safe(text),
        "pinned": note.pinned,
        "pending": is_pending,
    }
