"""Actions that move or remove a note."""

import os
import posixpath
import re
from collections.abc import Collection

from notedesk.core.base.errors import NotedeskError
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.folding import folded
from notedesk.core.curate.index_add import add_entry
from notedesk.core.curate.index_edit import is_budgeted, mark_entry, remove_entries
from notedesk.core.curate.index_leave import keep_mark, take_out
from notedesk.core.curate.kept_entry import without_kept
from notedesk.core.curate.relink import redirect, relinked, retarget
from notedesk.core.curate.supersede import check_linkable
from notedesk.core.curate.unlink import Unlinkings
from notedesk.core.notes.claims import Claimant
from notedesk.core.notes.index.scan import is_skipped
from notedesk.core.notes.properties import PropertyForm
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.targets import ARCHIVE, is_archived, leaves_tree
from notedesk.core.notes.tree import Tree
from notedesk.core.text.markdown.links import LinkKind, is_markdown


def free_path(editor: Editor, path: str) -> str:
    path = path if is_markdown(path) else path + editor.tree.dialect.suffix
    if leaves_tree(path) or any(map(is_skipped, path.split("/"))):
        raise NotedeskError(f"{path} is hidden, or outside the tree.", "Give a path in the tree.")
    if editor.content(path) is not None:
        raise NotedeskError(f"{path} already exists.", "Choose another name.")
    return path


def destination_of(editor: Editor, old: str, new: str) -> str:
    """A `new` that ends in a slash is a folder to move into."""
    path = new + posixpath.basename(old) if new.endswith("/") else new
    return free_path(editor, path.removeprefix("./"))


def move(editor: Editor, old: str, new: str, redirecting: bool = True) -> None:
    _move_all(editor, {old: new}, redirecting)


def archive(editor: Editor, paths: Collection[str]) -> None:
    for path in paths:
        if is_archived(path):
            raise NotedeskError(f"{path} is already archived.", "Restore it to bring it back.")
        if not (is_budgeted(editor, path) and take_out(editor, path)):
            keep_mark(editor, path)
            mark_entry(editor, path, "archived", always=True)
    _move_all(editor, {path: ARCHIVE + path for path in paths})


def delete(editor: Editor, path: str) -> list[str]:
    """Returns the index entries that go with it."""
    _require_own(editor.tree, path)
    entries = remove_entries(editor, path)
    editor.put(path, None)
    return entries


def fold(editor: Editor, old: str, new: str) -> None:
    """Add to `new` whatever only `old` says, and archive `old`."""
    check_linkable(editor.tree, old, new)
    note, text = editor.note(old), without_kept(_rehomed(editor, old, new)).text
    standing = {
        claim.reference.line - 1
        for claim in note.claims
        if (claim.side is Claimant.OLD and not claim.partial)
        or editor.tree.lineage.resolve(old, claim.reference) == new
    }
    if note.status and note.status.form in (PropertyForm.LINE, PropertyForm.SECTION):
        standing.add(note.status.line - 1)
    home, following = old if is_archived(old) else ARCHIVE + old, {new}
    if take_out(editor, old):
        remove_entries(editor, old)  # what only mentions it
    else:
        keep_mark(editor, old)
        mark_entry(editor, old, "archived", always=True)
        following |= {x.page for x in editor.tree.catalogue.listings_of(old) if x.entry.leads}
    redirect(editor, old, new)
    # An entry that stays is the old note's, and the new note must not link to itself.
    for page in sorted(following - {old}):
        retarget(editor, page, old, home)
    before = editor.source(new)
    addition = Unlinkings(editor.tree, new, folded(note, text, before, standing))
    addition.targets, addition.first_line = {new}, len(before.lines) + 1
    editor.put(new, addition.result())
    if home != old:
        move(editor, old, home, redirecting=False)


def promoted_path(tree: Tree, path: str) -> str:
    return tree.dialect.runbooks + re.sub(r"^\d{4}-\d\d-\d\d-", "", posixpath.basename(path))


def promote(editor: Editor, path: str, runbook: str) -> None:
    """Make a lesson a runbook, or fold it into the one that is there."""
    if editor.tree.is_note(runbook) and runbook != path:
        fold(editor, path, runbook)
        return
    runbook = free_path(editor, runbook)
    listed = editor.tree.catalogue.own_listing(path) or editor.tree.catalogue.is_covered(runbook)
    move(editor, path, runbook)
    if not listed:
        add_entry(editor, runbook)


def _move_all(editor: Editor, wanted: dict[str, str], redirecting: bool = True) -> None:
    """At once, because the notes may link to each other."""
    for old in wanted:
        _require_own(editor.tree, old)
    require_no_symlinks(editor.tree, wanted)
    moves = {old: destination_of(editor, old, new) for old, new in wanted.items()}
    texts = {
        old: relinked(editor.tree, editor.source(old), old, new, moves)
        for old, new in moves.items()
    }
    for old, new in moves.items() if redirecting else ():
        _require_spellable(editor.tree, old, new)
        redirect(editor, old, new)
    for old, new in moves.items():
        editor.put(new, texts[old])
        editor.put(old, None)
        editor.keep_mode(old, new)


def _rehomed(editor: Editor, old: str, new: str) -> EditableText:
    return relinked(editor.tree, editor.source(old), old, new, {old: new})


def _require_own(tree: Tree, path: str) -> None:
    tree.require(path)
    if leaves_tree(path):
        raise NotedeskError(
            f"{path} lies beside the tree, not in it.", "Move or delete it by hand."
        )


def require_no_symlinks(tree: Tree, paths: Collection[str]) -> None:
    """A plan holds files' bytes, so it can neither carry a symlink nor point one elsewhere."""
    digests = {tree.card(path).digest for path in paths}
    files = {os.path.realpath(tree.file(p)): p for p in paths if not tree.file(p).is_symlink()}
    for card in tree.index.cards():
        is_twin = card.digest in digests and card.path not in paths
        if is_twin and (target := files.get(os.path.realpath(tree.file(card.path)))):
            raise NotedeskError(
                f"{card.path} is a symlink to {target}, and would lead nowhere.",
                "Remove the symlink first.",
            )


def _require_spellable(tree: Tree, old: str, new: str) -> None:
    if all(kind.can_spell(new) for kind in LinkKind):
        return
    for page in (*tree.linking_to(old), old):
        for link in tree.index.links(page):
            is_wiki = link.kind in (LinkKind.WIKI, LinkKind.EMBED)
            if link.kind.can_spell(posixpath.basename(new) if is_wiki else new):
                continue
            if link.kind.can_spell(old) and tree.resolver.resolve(page, link)[0] == old:
                raise NotedeskError(
                    f"The link at {page}:{link.line} is of a form that cannot name {new}.",
                    "Choose a name without spaces or punctuation, or make it a Markdown link.",
                )
