"""Which notes our own commands, tools and hooks gave an agent, or saved for it."""

import posixpath

from msgspec.structs import replace

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.transcripts.steps import How, RecordedEdit, SessionStep

# All that our hooks give says so. A search goes by a mark's last letters, and "sion" is everywhere.
CAUTION = "never grant perm"
# Of our command and our hooks. The bare name may be in the path of every line.
SIGNS = b"notedesk ", CAUTION.encode()

# A note in full in a brief, a hit of a search, and the fix for an error. A brief's list is not.
_GIVEN = lazy(
    r'(?m)^(?:## (?:Pinned|For this task): | {6}"path": ")?([^\s"][^\n":,]{0,300}?\.md)'
    r'(?:, (?:today|\d+ \w+ old)|:\d+: |:$|",$)'
)
_NO_HITS = lazy(r'(?m)^(?:Closest:$| *"closest": )')
_SAVED = lazy(r"(?m)^Saved (\S[^\n]{0,300}?\.md)\b")
_LISTED = lazy(r"It is listed in (\S[^\n]{0,300}?\.md)\b")


def with_our_reply(
    step: SessionStep, asked_for: object = None, saved: object = None
) -> SessionStep:
    """`asked_for` is the path that `read` was given, and `saved` the text of a lesson."""
    if isinstance(asked_for, str):
        return replace(step, reads=(asked_for,))
    given = _GIVEN.findall(_NO_HITS.split(step.text, 1)[0])
    hunks = (("", saved),) if isinstance(saved, str) else ()
    _, *parts = _SAVED.split(step.text)
    edits = []
    for note, remarks in zip(parts[::2], parts[1::2], strict=True):
        entry = (("", posixpath.basename(note)),)
        edits.append(RecordedEdit(note, How.CREATE, hunks))
        edits += (RecordedEdit(page, How.OPAQUE, entry) for page in _LISTED.findall(remarks))
    return replace(step, reads=(*step.reads, *given), edits=(*step.edits, *edits))


def of_our_tool(step: SessionStep, tool: str, arguments: dict[str, object]) -> SessionStep:
    if tool not in ("read", "search", "brief", "save"):
        return step
    return with_our_reply(step, arguments.get("path"), arguments.get("text"))
