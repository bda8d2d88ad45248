"""A lesson that an agent had to learn again in each of several projects."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.hashing import short_id
from notedesk.core.base.paths import tilde
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import count, listing, one_line, shorten
from notedesk.core.curate import moves
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.instruction_page import InstructionPage, Scope
from notedesk.core.curate.passages import WARNING
from notedesk.core.curate.promotion import title_of, to_instructions
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.sentences import sentences_in, words_of
from notedesk.core.notes.agents import claude
from notedesk.core.notes.agents.prompt import read
from notedesk.core.notes.header import read_header
from notedesk.core.notes.index.topics import words_in
from notedesk.core.notes.note import body_of
from notedesk.core.notes.page import Fact, Page
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.status import ENDED
from notedesk.core.notes.targets import stem
from notedesk.core.store.across import host_at
from notedesk.core.store.items import Excerpt, Question
from notedesk.core.store.plan import of_parts
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard.secrets import mask_secrets

_KINDS = ("feedback", "user")  # these are about the person, and not about a project
_NAME_ALIKE, _TEXT_ALIKE = 0.5, 0.4  # the share of their words that two have in common
_MOST_SHOWN = 5
_LONGEST_QUOTE, _OPENING = 120, 1000  # characters
_STORY = lazy(r"(?m)^\*\*(?:Why|How to apply)\b.*(?:\n.+)*")

_Copies = dict[str, dict[str, str]]  # for each lesson, its copies' files, and the project of each


class _Said(NamedTuple):
    words: set[str]
    forbids: bool  # "Always" and "Never" are too common to count as words

    def likeness(self, other: "_Said") -> float:
        return _alike(self.words, other.words) * (self.forbids == other.forbids)


_IS_LESSON = Fact("is a lesson", lambda page: page.note.kind in _KINDS, bool)


def _shared_lessons(workspace: Workspace) -> Iterator[Finding]:
    host, tree = workspace.host, workspace.tree
    projects = claude.own_folder(host.account) / "projects"
    if host.tree.parent.parent != projects:
        return
    lessons = [p for p, is_one in tree.index.facts(_IS_LESSON) if is_one and tree.is_current(p)]
    for path, copies in _copies(workspace, projects, lessons).items() if lessons else ():
        files = list(map(Path, copies))
        if shown := {file: text for file in files[:_MOST_SHOWN] if (text := read(file))}:
            yield _finding(workspace, path, files, shown, list(dict.fromkeys(copies.values())))


def _copies(workspace: Workspace, projects: Path, lessons: list[str]) -> _Copies:
    """Kept until a lesson changes here, or a file comes or goes elsewhere. That costs a stat each."""
    tree, own, stamps = workspace.tree, workspace.host.tree.parent.name, {}
    for name in os.listdir(projects):
        with suppress(OSError):
            stamps[name] = name != own and os.stat(f"{projects}/{name}/memory").st_mtime_ns
    key = short_id(sorted(stamps.items()), [(p, tree.card(p).digest) for p in lessons])
    if not (kept := tree.cache.get("shared lessons")) or kept[0] != key:
        folders = [projects / name / "memory" for name in sorted(stamps) if stamps[name]]
        tree.cache.put("shared lessons", kept := [key, _search(workspace, folders, lessons)])
    return dict(kept[1])


def _search(workspace: Workspace, folders: list[Path], lessons: list[str]) -> _Copies:
    """Only files with a like name are opened."""
    tree, found = workspace.tree, _Copies()
    names = {path: _name_of(path) for path in lessons}
    said = cache(lambda path: _said(tree.text(path)))
    project_of = cache(claude.AGENT.project_of)  # None once the project is gone

    @cache
    def namesakes(file_name: str) -> list[str]:
        if not (file_name.startswith(_KINDS) or file_name in names):
            return []
        name = _name_of(file_name)
        return [path for path, own in names.items() if _alike(own, name) >= _NAME_ALIKE]

    own_folder = tree.root.resolve()
    for folder in (each for each in folders if each.resolve() != own_folder):
        with suppress(OSError):
            for name in sorted(n for n in os.listdir(folder) if n.endswith(".md") and namesakes(n)):
                text = read(folder / name) or ""
                other = _said(text)
                alike, path = max((said(path).likeness(other), path) for path in namesakes(name))
                if alike >= _TEXT_ALIKE and _stands(name, text) and (project := project_of(folder)):
                    found.setdefault(path, {})[str(folder / name)] = tilde(
                        project, workspace.host.account.home
                    )
    return found


def _name_of(path: str) -> set[str]:
    return set(words_in(" ".join(word for word in words_of(stem(path)) if word not in _KINDS)))


def _rule(text: str) -> str:
    """Without the story of how it was learned, which differs between projects."""
    return _STORY.sub("", body_of(text, read_header(text).length))


def _said(text: str) -> _Said:
    rule = _rule(text)
    opening = next((rule[start:end] for start, end in sentences_in(rule[:_OPENING])), "")
    return _Said(set(words_in(rule)), bool(WARNING.search(opening)))


def _stands(name: str, text: str) -> bool:
    note = Page(name, text).note
    return note.kind in _KINDS and not (note.standing and note.standing.word in ENDED)


def _alike(one: set[str], other: set[str]) -> float:
    return len(one & other) / (len(one | other) or 1)


def _finding(
    workspace: Workspace, path: str, files: list[Path], shown: dict[Path, str], places: list[str]
) -> Finding:
    tree, account = workspace.tree, workspace.host.account
    page = tilde(claude.AGENT.personal_file(account), account.home)
    projects = count(len(places), "other project")
    rule = _rule(mask_secrets(next(iter(shown.values()))))
    quote = shorten(one_line(rule), _LONGEST_QUOTE)
    question = Question(
        f"Under which heading of {page}?", title_of(path, EditableText(tree.text(path)))
    )
    promote = partial(_promote, path, files)
    does = f"promotes it to {page}, and archives each copy"
    return Finding(
        "shared-lesson",
        "suggestion",
        path,
        tree.page(path).header_length + 1,
        f'The same lesson is in {projects} ({listing(places)}): "{quote}"',
        brief=f"in {projects}",
        remedies=(Remedy("apply", does, "promoted", promote, question, confirm=True),),
        elsewhere=lambda: [
            Excerpt(tilde(file, account.home), text, read_header(text).length + 1)
            for file, text in shown.items()
        ],
    )


def _promote(path: str, files: list[Path], editor: Editor, heading: str) -> None:
    own = _said(editor.source(path).text)
    to_instructions(editor, path, InstructionPage(editor.host, editor.tree, Scope.GLOBAL), heading)
    for folder in dict.fromkeys(file.parent for file in files):
        other = Editor.of(Workspace.read(host_at(editor.host, folder)))
        names = [file.name for file in files if file.parent == folder]
        # An edit in place does not renew what is remembered.
        names = [
            name for name in names if own.likeness(_said(other.source(name).text)) >= _TEXT_ALIKE
        ]
        moves.archive(other, names)
        editor.include(of_parts("", [(other.host, other.plan(""))]))


SHARED_LESSON = Rule(
    "shared-lesson",
    "suggestion",
    _shared_lessons,
    finds="A `feedback` or `user` note that Claude Code's memory of another project has too",
    cures="[Promote it](reshape.md#promote) to your own instructions",
    needs=[_IS_LESSON],
    word="recurring",
)
