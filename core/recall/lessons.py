"""Saves a lesson as a note, with its index entry."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count

from notedesk.core.base import clock
from notedesk.core.base.error_text import signature
from notedesk.core.base.error_words import is_summary
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.repository import main_checkout, repository_root
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line, printable
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.new_note import path_for, require_loaded, slug
from notedesk.core.curate.passages import WARNING, Passages
from notedesk.core.curate.similarity import close_note
from notedesk.core.notes.header import read_header
from notedesk.core.notes.labels import read_label
from notedesk.core.notes.note import Note, body_of, first_sentence
from notedesk.core.notes.repositories import PROJECTS, is_in_scope, owner_of
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.lesson_note import lesson_note, list_lesson, name_for
from notedesk.core.recall.telling_line import telling_line
from notedesk.core.store import events
from notedesk.core.store.pending import PendingNote, author_folder, pending_notes
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.text.guard.verdict import screen
from notedesk.core.text.markdown.blocks import BlockKind

KINDS = ("correction", "convention", "gotcha", "decision")

_ARTICLES = ("a", "an", "the")
# After a word only: the dot of `git add .` and the mark of `!done` are part of what is said.
_SENTENCE_PUNCTUATION = lazy(
    r"""(?<=[\w`'")\]])[.:!?…]+(?=["')]?(?:\s|$))|(?<!\d)[,;]|[,;](?!\d)|[。、]"""
)
_TOKEN = lazy(r"[<>=!+&|]+|[^\s<>=!+&|]+")
# Case matters in `-D`, `$HOME`, `MAX_AGE` and `src/Main`, and in a name that is given a value.
_CASED = lazy(r"-[A-Za-z]+$|.*[$_/]")
# "No, push to main" is not "No push to main".
_PAUSE_AFTER_NEGATION = lazy(r"(?i)\b(no|not|never|don't)[,;.:!] +(?=\w)")
_MOST_COMPARED = 200  # notes


@dataclass(frozen=True)
class Lesson:
    kind: str
    text: str
    error: str = ""
    is_global: bool = False


def save_plan(view: AgentView, lesson: Lesson, by: Actor) -> Plan:
    view.require_place_for_lesson(lesson.is_global)
    host, text = view.host, _checked(view, lesson)
    error = printable(telling_line(lesson.error)) if lesson.error.strip() else ""
    if twin := _already_said(view, text, error):
        raise NotedeskError(f"{twin} already says this, so nothing was saved.", "Read that note.")
    source = lesson_note(view.tree, lesson.kind, text, error)
    _require_harmless(source.text)  # side by side, its parts may read as something else
    waits = host.settings.approval
    editor = Editor(host, view.tree, Actor.AGENT if waits else by)
    wanted = _path(view, name_for(view.tree, lesson.kind, text), lesson.is_global)
    path = destination = free_destination(editor, wanted, view.known_pending)
    if not view.may_change(destination):
        raise NotedeskError(
            "You may not save a note for every repository.", "Save it for one of yours."
        )
    require_loaded(view.tree, destination)
    _require_room(view, destination)
    if waits:
        path = PendingNote(author_folder(view.agent), destination, b"").path
    editor.put(path, source)
    if not waits:
        list_lesson(editor, path, first_sentence(text))
    learned = {
        "author": author_folder(view.agent),
        "repository": view.repository,
        "isGlobal": lesson.is_global,
    }
    # Shared fixes must remove these names, and by then nothing else says where it was learned.
    checkout = {"checkout": _checkout_names(view)} if error else {}
    event = events.curation("note", path, "saved", "", **learned, **checkout)
    remarks = ["It waits for a person's approval."] if waits else []
    remarks += _about_error(lesson.error, error)
    if close := close_note(view.tree, f"{text} {error}", view.may_have):
        remarks.append(f"{close} is close to it: if both say one thing, retire one of them.")
    plan = editor.plan(f"Saved {path}", event, remark=" ".join(remarks))
    pages = (each.name for each in plan.writes if each.name != path and view.is_in_scope(each.name))
    listed = (f"It is listed in {page}." for page in pages)
    return replace(plan, remark=" ".join([*listed, plan.remark]).strip())


def free_destination(editor: Editor, path: str, waiting: Iterable[PendingNote]) -> str:
    taken = {note.destination for note in waiting}
    base, suffix = posixpath.splitext(path)
    names = (path if n == 1 else f"{base}-{n}{suffix}" for n in count(1))
    return next(name for name in names if name not in taken and not editor.tree.file(name).exists())


def _checkout_names(view: AgentView) -> list[str]:
    root = repository_root(view.folder) if view.folder else None
    return sorted({root.name, main_checkout(root).name}) if root else []


def _about_error(given: str, kept: str) -> Iterator[str]:
    if "\n" in given.strip():
        yield f"Of the error, it keeps the line `{kept}`."
    if kept and is_summary(signature(kept)):
        yield "That error fits many failures. If a line names the cause, save it with that instead."


def _checked(view: AgentView, lesson: Lesson) -> str:
    text, limit = one_line(lesson.text), view.host.settings.lesson_limit
    if lesson.kind not in KINDS:
        raise UsageError("That is not a kind of lesson.", f"Use {', '.join(KINDS)}.")
    if not slug(text):
        raise UsageError("The lesson has no words.", "Say what was learned, in a sentence or two.")
    if len(text) > limit:
        raise NotedeskError(
            f"The lesson has {len(text)} characters, and the limit is {limit}.", "Shorten it."
        )
    _require_harmless(f"{lesson.text}\n{text}\n{lesson.error}")
    return printable(text)


def _require_harmless(text: str) -> None:
    if reasons := screen(text).reasons:
        raise NotedeskError(
            f"The lesson was refused: it holds {', '.join(reasons)}.", "Leave that out."
        )


def _require_room(view: AgentView, destination: str) -> None:
    """The global notes count as one more repository."""
    tree, limit = view.tree, view.host.settings.max_notes
    if not limit:
        return
    is_global = owner_of(tree, destination) is None

    def counts(path: str) -> bool:
        if owner_of(tree, path) is None:
            return is_global
        return not is_global and is_in_scope(tree, path, view.repository)

    current = set(filter(tree.is_current, tree.note_paths())).difference(tree.catalogue.pages)
    waiting = (note.destination for note in pending_notes(view.host))
    if sum(map(counts, (*current, *waiting))) >= limit:
        whose = "This tree" if is_global else view.repository
        raise NotedeskError(
            f"{whose} has as many notes as `max_notes` allows ({limit}), so nothing was saved.",
            "Retire one that is no longer true, or ask a person to make room.",
        )


def _path(view: AgentView, title: str, is_global: bool) -> str:
    tree = view.tree
    reads_projects = tree.dialect.folders is None
    if view.repository and reads_projects and not (is_global or view.has_own_tree):
        return f"{PROJECTS}{view.repository}/{slug(title)}{tree.dialect.suffix}"
    own_place = tree.dialect.lessons
    return f"{own_place}{clock.today()}-{slug(title)}.md" if own_place else path_for(tree, title)


def _statement(text: str) -> list[str]:
    """What a text says, whatever its case, spacing, sentence punctuation and articles."""
    text = _PAUSE_AFTER_NEGATION.sub(r"\1 - ", text)
    tokens = _TOKEN.findall(_SENTENCE_PUNCTUATION.sub(" ", text).replace("`", ""))
    return [
        token if _CASED.match(token) or following == "=" else token.casefold()
        for token, following in zip(tokens, [*tokens[1:], ""], strict=False)
        # In `plan A` and `a > b` it is a name.
        if token.lower() not in _ARTICLES or not following or following[0] in "<>=!+&|"
    ]


def _already_said(view: AgentView, text: str, error: str) -> str | None:
    candidates = [
        (pending.note, pending.text)
        for pending in view.known_pending
        if view.is_in_scope(pending.destination)
    ]
    holding_every_word = view.tree.index.search(
        " ".join(_vocabulary(text)), _MOST_COMPARED, (), view.visible
    ).hits
    for path in filter(view.may_have, holding_every_word):
        candidates.append((view.tree.page(path), view.tree.text(path)))
    statement, fixed = _statement(text), _statement(error)
    for note, content in candidates:
        if _statement(note.error) == fixed and statement in map(
            _statement, _asserted(note, content)
        ):
            return note.path
    return None


def _vocabulary(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold())).difference(_ARTICLES)


def _asserted(note: Note, text: str) -> list[str]:
    """What a note says outright. Under a heading or a label, the same words may mean the opposite."""
    body = body_of(text, note.header_length)
    is_lesson = read_label(read_header(text), body, "kind") in KINDS
    saved = [body.strip().rpartition("\n\n")[2]] if is_lesson else []
    passages = Passages(body)
    return saved + [
        passage.words
        for passage in passages.all
        if passage.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM)
        and passage.parent is None
        and (not passages.title_warns or WARNING.search(passage.words))
    ]
