"""Gives a lesson a wider home: instructions that always load, a runbook, or another tree."""

import os
import posixpath
import re
from dataclasses import replace
from pathlib import Path

from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import one_line
from notedesk.core.curate import moves
from notedesk.core.curate.combine import combine_notes
from notedesk.core.curate.combining import DEEPEST_HEADING
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.forwarding import ForwardingAddress, forward_links
from notedesk.core.curate.index_add import add_entry, is_a_slug
from notedesk.core.curate.instruction_page import InstructionPage
from notedesk.core.curate.kept_entry import without_kept
from notedesk.core.curate.link_labels import with_own_labels
from notedesk.core.curate.new_note import require_loaded
from notedesk.core.curate.passages import Passages
from notedesk.core.curate.sections import NoteForm
from notedesk.core.notes.document import document_of
from notedesk.core.notes.page import Page
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.source import EditableText, Splice
from notedesk.core.notes.targets import encoded, is_archived, stem
from notedesk.core.notes.tree import Tree
from notedesk.core.store.accepted import Accepted
from notedesk.core.store.across import host_at
from notedesk.core.store.plan import Change, Plan, of_parts, require_person
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard.secrets import find_secrets
from notedesk.core.text.markdown.anchors import anchor_key

_ASK_A_PERSON = "Leave this change to a person."


def runbook_path(tree: Tree, path: str) -> str:
    return tree.dialect.runbooks + re.sub(r"^\d{4}-\d\d-\d\d-", "", posixpath.basename(path))


def to_runbook(editor: Editor, path: str, runbook: str) -> None:
    """Make a lesson a runbook, or combine it with the one that is there."""
    if runbook == path:
        raise NotedeskError(
            f"{path} is already where this tree keeps runbooks.", "Move it, to give it a new name."
        )
    if editor.tree.is_note(runbook):
        combine_notes(editor, [path], runbook)
        return
    runbook = moves.free_path(editor, runbook)
    listed = editor.tree.catalogue.own_listing(path) or editor.tree.catalogue.is_covered(runbook)
    moves.move(editor, path, runbook)
    if not listed:
        add_entry(editor, runbook)


def to_instructions(editor: Editor, path: str, page: InstructionPage, heading: str = "") -> None:
    """Under that heading, which is made if it is missing. Says whether it will load."""
    require_person(editor.by, "change an agent's instructions", _ASK_A_PERSON)
    source, heading = editor.source(editor.tree.require(path)), one_line(heading).lstrip("# ")
    if find_secrets(source.text):
        raise NotedeskError(f"{path} holds a secret.", "Take that out before you promote it.")

    def with_lesson(note: EditableText) -> tuple[EditableText, range]:
        own_title = anchor_key(heading) == anchor_key(title_of(path, note))
        at, level, above = page.place_for(heading)
        if above and own_title:
            level, above = level - 1, []
        lesson = _lesson(editor.tree, path, note, page, level)
        lines = [*[""] * bool(at), *above, *lesson]
        below = [""] * bool("".join(page.source.lines[at : at + 1]).strip())
        end = at + len(lines)
        return page.source.splice(at, at, [*lines, *below]), range(end - len(lesson), end)

    (after, place), (host, name) = with_lesson(source), page.holder()
    change = Change(page.file, name, page.content, after.encode())
    if (read := _last_read(editor, path, host)) != source:
        change = replace(change, read=(with_lesson(read)[0] if read else page.source).encode())
    remark = page.verdict(after.text, place.stop)
    editor.include(of_parts("", [(host, Plan("", (change,), remark=remark))]))
    _leave(editor, path, ForwardingAddress.in_page(page.file, after, place))


def to_tree(editor: Editor, path: str, folder: Path) -> None:
    require_person(editor.by, "move a note to another tree", _ASK_A_PERSON)
    tree, source = editor.tree, editor.source(editor.tree.require(path))
    if not os.path.isdir(folder):
        raise UsageError(
            f"There is no folder {folder}.", "Give project, global, runbook or a tree."
        )
    if folder.resolve().is_relative_to(tree.root.resolve()):
        raise NotedeskError(f"{folder} is in the note's own tree.", "`notedesk move` does that.")
    goal = Editor.of(Workspace.read(host_at(editor.host, folder)))
    home = moves.free_path(goal, NoteForm(goal.tree).free(posixpath.basename(path)))
    require_loaded(goal.tree, home)

    def moved(note: EditableText) -> bytes:
        return _linked_from(goal.tree.file(home), tree, path, without_kept(note)).encode()

    goal.put(home, moved(source))
    listing = tree.catalogue.own_listing(path)
    summary = (listing and listing.entry.summary) or goal.note(home).summary
    label = listing.entry.link.label if listing else ""
    add_entry(goal, home, summary, title="" if is_a_slug(label, path) else label)
    plan, read = (
        goal.plan("", remark=_listed_verdict(goal, home)),
        _last_read(editor, path, goal.host),
    )
    is_entry_read = read == source and not (
        listing and _has_unread(editor, listing.page, goal.host)
    )

    def carried(change: Change) -> Change:
        if change.name != home:  # the entry's words come from the note, or from its old entry
            return change if is_entry_read else replace(change, read=change.before)
        own = replace(change, mode=tree.file(path).stat().st_mode & 0o7777)
        return own if read == source else replace(own, read=moved(read) if read else b"")

    editor.include(
        of_parts("", [(goal.host, replace(plan, changes=tuple(map(carried, plan.changes))))])
    )
    _leave(editor, path, ForwardingAddress.of_note(goal.tree.file(home), source))


def title_of(path: str, source: EditableText) -> str:
    return Page(path, source.text).note.title_in_words


def _leave(editor: Editor, path: str, home: ForwardingAddress) -> None:
    """The archive keeps its header and its entry, and takes the links that cannot follow it."""
    forward_links(editor, path, home)
    if not is_archived(path):
        moves.archive(editor, [path])


def _lesson(
    tree: Tree, path: str, note: EditableText, page: InstructionPage, level: int
) -> list[str]:
    parsed = Page(path, _linked_from(page.file, tree, path, without_kept(note)).text)
    body = "\n".join(parsed.document.lines[parsed.header.length :])
    own = with_own_labels(Passages(body), Passages(page.source.text), stem(path))
    lines = list(own.lines)
    depths = {p.start: len(p.context) + 1 for p in own.all if p.level}
    for heading in reversed(own.document.headings):
        if depth := depths.get(heading.start):
            marks = "#" * min(level + depth, DEEPEST_HEADING)
            lines[heading.start : heading.end] = [f"{marks} {heading.text}"]
        elif own.title and heading is own.document.headings[0]:
            del lines[heading.start : heading.end]
    text = "\n".join(lines).strip("\n") or parsed.note.summary
    return [f"{'#' * level} {own.title or title_of(path, note)}", "", *text.split("\n")]


def _linked_from(file: Path, tree: Tree, path: str, note: EditableText) -> EditableText:
    """Its links to other notes, as they must read in a file outside their tree."""
    lines: dict[int, str] = {}
    for link in reversed(document_of(note.text).links):
        target, is_found = tree.resolver.resolve(path, link)
        if link.kind.is_url and is_found and target != path and os.path.exists(tree.root / target):
            line, fragment = (
                lines.get(link.line, note.lines[link.line - 1]),
                link.target.partition("#"),
            )
            way = encoded(os.path.relpath(tree.root / target, file.parent)) + "".join(fragment[1:])
            lines[link.line] = line[: link.column] + way + line[link.column + len(link.target) :]
    return note.spliced(Splice(number - 1, number, [line]) for number, line in lines.items())


def _last_read(editor: Editor, path: str, goal: Host) -> EditableText | None:
    """The page as a person last accepted it. Before either tree's first sight, all of it counts."""
    if not (Accepted.about_in(editor.host) or Accepted.about_in(goal)):
        return editor.source(path)
    accepted = Accepted(editor.host).text_of(path)
    return EditableText.decode(accepted, path) if accepted else None


def _has_unread(editor: Editor, path: str, goal: Host) -> bool:
    return _last_read(editor, path, goal) != editor.source(path)


def _listed_verdict(goal: Editor, home: str) -> str:
    if index := goal.tree.catalogue.page_for(home):
        return f"It is listed in {index} there, and is read on demand."
    return "That tree has no index, so an agent finds the note only by searching."
