"""The rule about memory that no agent loads."""

import os
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import tilde
from notedesk.core.base.strings import count
from notedesk.core.curate.adoption import INDEX, adoption
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.rules.unlisted import is_retired
from notedesk.core.notes.agents import claude, hermes
from notedesk.core.notes.agents.prompt import Fate, names_below, present, read
from notedesk.core.notes.page import Page
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.strays import Stranding, Stray, stray_at, strays_of
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.store.items import Group, Question
from notedesk.core.store.workspace import Workspace

_NAME = "unloaded-memory"


def _of_project(host: Host, project: Path) -> list[Finding]:
    """About the memories that seem to be this project's, and that it does not load."""
    return [_finding(host, stray) for stray in strays_of(host.account, project)]


def _unloaded(workspace: Workspace) -> Iterator[Finding]:
    host = workspace.host
    if host.holds_instructions:
        yield from _of_project(host, host.tree)
    elif workspace.tree.dialect.loads_only:
        yield from _beside_the_stores(workspace)
    elif stray := stray_at(host.account, host.tree):
        yield _finding(host, stray)
    elif not host.project and (project := claude.AGENT.project_of(host.tree)):
        yield from _of_project(host, project)


def _finding(host: Host, stray: Stray) -> Finding:
    home, names = host.account.home, sorted(names_below(stray.folder, ".md"))
    first = INDEX if INDEX in names or not names else names[0]
    is_open, place = stray.folder == host.tree, tilde(stray.folder, home)
    notes = count(len(names) - (INDEX in names) or 1, "note")
    was = tilde(stray.was, home) if stray.was else "its project"
    why = {
        Stranding.PROJECT_GONE: f"{was} was moved, renamed or deleted",
        Stranding.KEPT_ELSEWHERE: f"a session in {was} has another memory now",
        Stranding.NOT_IMPORTED: "Claude Code does not look there, and no instruction names it",
    }[stray.reason]
    message = f"Nothing loads the {notes} in {place}: {why}."
    tie, project = stray.tie, tilde(stray.tie.project, home) if stray.tie else ""
    if tie and tie.evidence:
        message += f" The project {'is' if tie.is_sure else 'may be'} {project}: {tie.evidence}."
    command = shlex.join(["notedesk", "adopt", str(stray.folder), "--project"])
    message += f" To move them: {command} {shlex.quote(str(tie.project)) if tie else 'DIR'}"
    finding = Finding(
        _NAME,
        "warning",
        first if is_open else f"{place}/{first}",
        1,
        message,
        target=project or None,
        brief=f"{notes} that nothing loads",
        headline=f"Nothing loads the {notes} in {place}.",
        lost=1,
        remedies=tuple(_remedies(stray, project)),
        label=tilde(stray.was, home)
        if stray.reason is Stranding.PROJECT_GONE and stray.was
        else place,
        file=None if is_open else stray.folder / first,
    )
    index = read(stray.folder / INDEX) or ""
    if is_retired(Page(INDEX, index)):
        return finding.doubted("Its index says that it is retired.")
    return finding.doubted("It may be a copy.") if _is_a_copy(host, stray, index) else finding


def _is_a_copy(host: Host, stray: Stray, index: str) -> bool:
    """Some commit their memory to back it up, and the original still loads."""
    if stray.reason is not Stranding.NOT_IMPORTED or not (stray.was and index):
        return False
    loaded = claude.auto_memory(host.account, stray.was)
    return "~/.claude/projects/" in index or read(loaded / INDEX) == index


def _remedies(stray: Stray, project: str) -> Iterator[Remedy]:
    move, action = partial(_move, stray.folder, project), "apply"
    # These may be the team's, or meant for every project, so they had best stay where they are.
    if stray.reason is Stranding.NOT_IMPORTED and (stray.folder / INDEX).is_file():
        does = f"imports its {INDEX} into the instructions"
        yield Remedy(action, does, "imported", partial(_import, stray), confirm=True)
        action = "repoint"
    elif stray.tie and stray.tie.is_sure:
        yield Remedy(action, f"moves them to the memory of {project}", "moved", move, confirm=True)
        action = "repoint"
    question = Question("Whose notes are these? Give the project's folder", project)
    does = "moves them to a project that you name"
    to_any = partial(_move, stray.folder, "")
    yield Remedy(action, does, "moved", to_any, question, confirm=True, word="move to…")


def _move(folder: Path, project: str, editor: Editor, reply: str) -> None:
    named = editor.host.account.expand(project or reply.strip())
    editor.include(adoption(editor.host, folder, named, editor.by))


def _import(stray: Stray, editor: Editor, _: str) -> None:
    place, account = stray.was or stray.folder.parent, editor.host.account
    # A new CLAUDE.md would stop an AGENTS.md from loading.
    own = present(place / "CLAUDE.md", place / ".claude/CLAUDE.md")
    loaded = (p.file for p in claude.AGENT.prompt(account, place) if p.fate is Fate.LOADED)
    file = next(iter(own or [f for f in loaded if f == place / "AGENTS.md"]), place / "CLAUDE.md")
    editor.admit(name := tilde(file, account.home), file)
    line = f"@{os.path.relpath(stray.folder.resolve() / INDEX, file.resolve().parent)}"
    is_new = editor.content(name) is None
    editor.put(name, EditableText(f"{line}\n") if is_new else editor.source(name).appended([line]))


def _beside_the_stores(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    pages = tree.dialect.loads_only
    for path in tree.note_paths():
        if path not in (*pages, "README.md") and not leaves_tree(path) and tree.is_current(path):
            add = partial(_make_an_entry, path, pages[0])
            yield Finding(
                _NAME,
                "warning",
                path,
                1,
                f"Hermes loads only {' and '.join(pages)}, so it never sees this note.",
                brief="never loaded",
                remedies=(
                    Remedy("apply", f"moves it into {pages[0]}", "moved", add, confirm=True),
                ),
                cause=f"notes beside {pages[0]}",
            )


def _make_an_entry(path: str, page: str, editor: Editor, _: str) -> None:
    entry = editor.source(path).text.strip()
    store = editor.source(page) if editor.content(page) else EditableText("")
    text = f"{store.text.rstrip()}\n§\n{entry}" if store.text.strip() else entry
    if len(text) > (limit := hermes.limit_of(editor.tree.file(page))):
        raise NotedeskError(
            f"With {path}, {page} would have {len(text):,} characters, and Hermes allows {limit:,}.",
            "Shorten one of them first.",
        )
    editor.put(page, f"{text}\n".encode())
    editor.put(path, None)


UNLOADED_MEMORY = Rule(
    _NAME,
    "warning",
    _unloaded,
    finds="[Memory that nothing loads](loads.md#memory-that-nothing-loads)",
    cures="Move it to its project, or import it",
    word="unloaded",
    harm=Group.NOT_LOADED,
    judges_instructions=True,
)
