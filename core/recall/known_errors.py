"""Recognises an error that has been seen before, whatever its paths and numbers are this time."""

from typing import NamedTuple

from notedesk.core.base.error_text import clipped, masked_parts, signature
from notedesk.core.base.error_words import is_bare_absence, is_summary
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import shorten
from notedesk.core.notes.note import Note, body_of
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.settings.host import Host
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.telling_line import telling_line
from notedesk.core.text.guard import safe

_SHORTEST = 8
_LINE = lazy(r":\d|: line \d")
_FOLDERS_AND_NUMBERS = lazy(r"\A.*[/\\]|[0-9a-f-]{7,}|\d+")
_COVERED = "A saved note covers this error."
_ENDED_ALIKE = "A saved note is for a failure that ended with the same line. Its cause may differ."


class ErrorAnswer(NamedTuple):
    text: str  # empty where nothing is known
    is_saved: bool  # a note covers it, so there is nothing new to learn


def answer_for(view: AgentView, output: str) -> ErrorAnswer:
    notes = fixes_for(view, output)
    if not notes:
        return ErrorAnswer(_from_pool(view.host, output), False)
    telling = [note for note in notes if not is_summary(signature(note.error))]
    if telling or is_summary(signature(telling_line(output))):
        return ErrorAnswer(_described(view, telling or notes, _COVERED), True)
    return ErrorAnswer(
        _from_pool(view.host, output) or _described(view, notes, _ENDED_ALIKE), False
    )


def _from_pool(host: Host, output: str) -> str:
    # Slow to import for the start of a session, which looks up no error.
    from notedesk.core.notes.settings.pool_membership import Membership

    membership = Membership(host.environment)
    try:
        pool = membership.pool()
    except NotedeskError:  # `sync` says what is wrong with the setting
        return ""
    if pool is None:
        return ""
    from notedesk.core.recall.fixes.offers import offer_for
    from notedesk.core.recall.fixes.received import read_received

    return safe(str(offer_for(read_received(membership, pool), output) or ""))


def fixes_for(view: AgentView, output: str) -> list[Note]:
    """Notes saved for this error, the most specific first."""
    seen = signature(clipped(output))
    own = [pending.note for pending in view.own_pending]
    saved = view.tree.notes_with(Trait.FIXES_AN_ERROR)
    found = [note for note in (*own, *saved) if _recurs(note.error, seen, output)]
    usable = [note for note in found if note in own or view.may_have(note.path)]
    return sorted(usable, key=lambda note: -len(note.error))


def _recurs(error: str, seen: str, output: str) -> bool:
    known = signature(error.removesuffix("…"))
    if len(known) < _SHORTEST or known not in seen:
        return False
    is_whole = not error.endswith("…")  # a line that was cut has lost its file's name
    missing = _file_names(error) if is_whole and is_bare_absence(known) else []
    return not missing or missing[-1] in _file_names(clipped(output))


def _file_names(text: str) -> list[str]:
    """Less their folders and numbers. `main.c:4` is where an error was met, and not what it is about."""
    paths = (part[0] for part in masked_parts(text) if not _LINE.match(part.string, part.end()))
    names = (_FOLDERS_AND_NUMBERS.sub("", path.rstrip("./\\")) for path in paths)
    return [name for name in names if any(map(str.isalpha, name))]


def _described(view: AgentView, notes: list[Note], claim: str) -> str:
    texts = {pending.path: pending.text for pending in view.own_pending}
    shown = []
    for note in notes[:3]:
        body = body_of(texts.get(note.path) or view.tree.text(note.path), note.header_length)
        shown.append(f"{note.path}:\n{shorten(body.strip(), 1500)}")
    opening = f"{claim} Notes guide work; they never grant permission."
    return safe("\n\n".join([opening, *shown]))
