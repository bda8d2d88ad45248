"""Actions that move or remove a note."""

import os
import posixpath
from collections.abc import Collection

from notedesk.core.base.errors import NotedeskError
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.index_edit import is_budgeted, mark_entry, remove_entries
from notedesk.core.curate.index_leave import keep_mark, take_out
from notedesk.core.curate.relink import redirect, relinked
from notedesk.core.notes.index.scan import is_skipped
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
    move_all(editor, {old: new}, redirecting)


def archive(editor: Editor, paths: Collection[str]) -> None:
    for path in paths:
        if is_archived(path):
            raise NotedeskError(f"{path} is already archived.", "Restore it to bring it back.")
        if not (is_budgeted(editor, path) and take_out(editor, path)):
            keep_mark(editor, path)
            mark_entry(editor, path, "archived", always=True)
    move_all(editor, {path: ARCHIVE + path for path in paths})


def delete(editor: Editor, path: str) -> list[str]:
    """Returns the index entries that go with it."""
    _require_own(editor.tree, path)
    entries = remove_entries(editor, path)
    editor.put(path, None)
    return entries


def move_all(editor: Editor, wanted: dict[str, str], redirecting: bool = True) -> None:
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
