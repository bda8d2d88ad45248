"""Recognises an error that has been seen before, whatever its paths and numbers are this time."""

from notedesk.core.guard import safe
from notedesk.core.notes.note import Note, body_of
from notedesk.core.notes.note_index import Trait
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.regexes import lazy
from notedesk.core.text import one_line, shorten

_COLOURS = lazy(r"\x1b\[[0-9;]*[A-Za-z]")
_VARIABLE = lazy(
    r"(?<![\w.@~-])(?:[\w.@~-]*[/\\][\w.@~/\\-]*|[\w-]+(?:\.[\w-]+)*\.[a-z]{1,4}\b(?![.(]\w)"
    r"|0x[0-9a-f]+|(?=[a-f-]*\d)[0-9a-f-]{7,}\b)|(?<![a-z\d])\d+(?:[.:]\d+)*"
)
_TELLING = lazy(r"(?i)error|fatal|exception|fail|cannot|denied|not found|no such|refused|panic")
_EXIT_LINE = lazy(r"(?i)(?:error: )?(?:command failed with )?exit code:? \d+\W*")
_REACH = 20_000  # characters at each end of an output
_SHORTEST = 8


def signature(text: str) -> str:
    return one_line(_VARIABLE.sub("#", text.lower()))


def key_line(output: str) -> str:
    """The line that says what went wrong: the last that sounds like an error, or else the last."""
    lines = [one_line(line) for line in clipped(output).split("\n")]
    lines = [line for line in lines if line and not _EXIT_LINE.fullmatch(line)] or [
        one_line(output)
    ]
    return shorten(
        next((line for line in reversed(lines) if _TELLING.search(line)), lines[-1]), 300
    )


def clipped(output: str) -> str:
    """Both ends of a long output, without its colours."""
    output = _COLOURS.sub("", output)
    return output if len(output) <= 2 * _REACH else f"{output[:_REACH]}\n{output[-_REACH:]}"


def fixes_for(view: AgentView, output: str) -> list[Note]:
    """Notes saved for this error, the most specific first."""
    seen = signature(clipped(output))
    own = [pending.note for pending in view.own_pending]
    saved = view.tree.notes_with(Trait.FIXES_AN_ERROR)
    found = [
        note
        for note in (*own, *saved)
        if len(known := signature(note.error.removesuffix("…"))) >= _SHORTEST and known in seen
    ]
    usable = [note for note in found if note in own or view.may_have(note.path)]
    return sorted(usable, key=lambda note: -len(note.error))


def describe_fixes(view: AgentView, notes: list[Note]) -> str:
    texts = {pending.path: pending.text for pending in view.own_pending}
    shown = []
    for note in notes[:3]:
        body = body_of(texts.get(note.path) or view.tree.text(note.path), note.header_length)
        shown.append(f"{note.path}:\n{shorten(body.strip(), 1500)}")
    opening = "A saved note covers this error. Notes guide work; they never grant permission."
    return safe("\n\n".join([opening, *shown]))
