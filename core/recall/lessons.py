"""Saves a lesson as a note, with its index entry."""

import re
from dataclasses import dataclass
from itertools import count

from notedesk.core import clock
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_add import add_entry
from notedesk.core.curate.new_note import from_template, path_for, slug
from notedesk.core.errors import NotedeskError, UsageError
from notedesk.core.gitcli import repository_root
from notedesk.core.guard.verdict import screen
from notedesk.core.notes.labels import with_label
from notedesk.core.notes.note import body_of, first_sentence
from notedesk.core.notes.source import Source
from notedesk.core.recall.known_errors import key_line
from notedesk.core.recall.pending import Pending, author_folder, pending_notes
from notedesk.core.recall.reader import Reader
from notedesk.core.recall.repository import PROJECTS, is_in_scope
from notedesk.core.regexes import lazy
from notedesk.core.store import events
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.text import one_line, printable, shorten

KINDS = ("correction", "convention", "gotcha", "decision")

_FILLER = lazy(
    r"an?|the|to|of|in|on|for|is|are|be|it|its|you|your|we|our|this|that|and|so|please|always|must|should|here|first"
)
_NEGATION = frozenset(("not", "never", "no", "don", "avoid", "without"))


@dataclass(frozen=True)
class Lesson:
    kind: str
    text: str
    error: str = ""
    is_global: bool = False


def save_plan(reader: Reader, lesson: Lesson, by: Actor) -> Plan:
    host, text = reader.host, _checked(reader, lesson)
    if twin := _near_duplicate(reader, text):
        raise NotedeskError(f"{twin} already says this, so nothing was saved.", "Read that note.")
    title = shorten(first_sentence(text), 70).rstrip(".")
    source = Source(from_template(reader.tree, title, first_sentence(text), text, lesson.kind))
    labels = {"error": lesson.error and key_line(lesson.error), "kind": lesson.kind}
    for name, value in labels.items():
        source = with_label(source, name, printable(value)) if value else source
    waits = host.settings.approval
    editor = Editor(host, reader.tree, "agent" if waits else by)
    path = destination = free_destination(editor, _path(reader, title, lesson.is_global))
    if waits:
        path = Pending(author_folder(reader.agent), destination, b"").path
    editor.put(path, source)
    if not waits:
        add_entry(editor, path, first_sentence(text))
    event = events.curation("note", path, "saved", author=author_folder(reader.agent))
    return editor.plan(f"Saved {path}", event, remark="It waits for a person's approval." * waits)


def free_destination(editor: Editor, path: str, own: Pending | None = None) -> str:
    taken = {note.destination for note in pending_notes(editor.host) if note != own}
    names = (path if n == 1 else f"{path.removesuffix('.md')}-{n}.md" for n in count(1))
    return next(name for name in names if name not in taken and not editor.tree.file(name).exists())


def _checked(reader: Reader, lesson: Lesson) -> str:
    text, limit = one_line(lesson.text), reader.host.settings.lesson_limit
    if lesson.kind not in KINDS:
        raise UsageError("That is not a kind of lesson.", f"Use {', '.join(KINDS)}.")
    if not slug(text):
        raise UsageError("The lesson has no words.", "Say what was learned, in a sentence or two.")
    if len(text) > limit:
        raise NotedeskError(
            f"The lesson has {len(text)} characters, and the limit is {limit}.", "Shorten it."
        )
    if reasons := screen(f"{lesson.text}\n{text}\n{lesson.error}").reasons:
        raise NotedeskError(
            f"The lesson was refused: it holds {', '.join(reasons)}.", "Leave that out."
        )
    return printable(text)


def _path(reader: Reader, title: str, is_global: bool) -> str:
    tree = reader.tree
    # A tree inside the repository, like Claude Code's memory, is already about that one alone.
    is_own_tree = tree.dialect.name == "claude" or repository_root(tree.root) == repository_root(
        reader.folder
    )
    if reader.repository and not (is_global or is_own_tree):
        return f"{PROJECTS}{reader.repository}/{slug(title)}.md"
    own_place = tree.dialect.lessons
    return f"{own_place}{clock.today()}-{slug(title)}.md" if own_place else path_for(tree, title)


def _gist(text: str) -> set[str]:
    words = (word for word in re.findall(r"\w+", text.lower()) if not _FILLER.fullmatch(word))
    return {re.sub(r"(?<=\w{3})(?:ing|ed|es|e|s)$", "", word) for word in words}


def _says_the_same(one: set[str], other: set[str]) -> bool:
    """Another number, name or negation makes another lesson; a few more words do not."""
    differing = one ^ other
    if differing & _NEGATION or any(any(map(str.isdigit, word)) for word in differing):
        return False
    share = len(one & other) / max(len(one | other), 1)
    return share >= (0.7 if one <= other or other <= one else 0.85)


def _near_duplicate(reader: Reader, text: str) -> str | None:
    gist, opening = _gist(text), _gist(first_sentence(text))
    waiting = (
        n
        for n in pending_notes(reader.host)
        if is_in_scope(reader.tree, n.destination, reader.repository)
    )
    texts = {note.path: note.text for note in waiting}
    for path, note in reader.current.items():
        if len(opening & _gist(f"{note.title} {note.summary}")) * 2 >= len(opening):
            texts[path] = body_of(reader.tree.text(path), note.header_length)
    for path, body in texts.items():
        passages = (
            part
            for part in re.split(r"\n\s*\n|\n(?=[-*] )", body)
            if not part.lstrip().startswith("#")
        )
        if any(_says_the_same(gist, _gist(passage)) for passage in passages):
            return path
    return None
