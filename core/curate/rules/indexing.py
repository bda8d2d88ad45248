"""Rules about the index and about links."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy, Subject
from notedesk.core.curate.index_add import add_entry, has_summaries
from notedesk.core.curate.index_edit import remove_entries
from notedesk.core.curate.relink import relinked
from notedesk.core.guard.secrets import mask_secrets
from notedesk.core.items import Question
from notedesk.core.notes.links import is_markdown
from notedesk.core.notes.resolver import leaves_tree
from notedesk.core.notes.tree import Tree, is_archived

# They explain or configure the tree, and are not memories.
ABOUT_THE_TREE = ("readme.md", "agents.md", "agents.shared.md", "claude.md", "values.md")
_NEVER_ON_A_HOST = "AGENTS.shared.md"


def unindexed(subject: Subject) -> Iterator[Finding]:
    tree = subject.tree
    if tree.catalogue.main is None or tree.pages[tree.catalogue.main].problem:
        return
    wordy = has_summaries(tree)
    for path, note in tree.notes.items():
        if tree.catalogue.covering(path) or leaves_tree(path) or is_archived(path):
            continue
        if path.lower() in ABOUT_THE_TREE or path.endswith("/"):
            continue
        question = Question("Summary for the index", mask_secrets(note.summary)) if wordy else None
        add = Remedy("apply", "adds its entry", "indexed", partial(_add, path), question, not wordy)
        message = f"{tree.catalogue.main} does not lead to it, so an agent will not find it."
        yield Finding(
            "unindexed", "warning", path, 1, message, remedies=() if note.problem else (add,)
        )


def broken_links(subject: Subject) -> Iterator[Finding]:
    tree = subject.tree
    namesakes = defaultdict(list)
    for path in tree.notes:
        namesakes[posixpath.basename(path).lower()].append(path)
    for (rule, page, target), line in _missing(tree).items():
        moved = namesakes.get(posixpath.basename(target).lower(), [])
        message, remedies = f"It links to {target}, which does not exist.", []
        if len(moved) == 1 and moved != [page]:
            message += f" There is a {moved[0]}."
            edit = partial(_retarget, page, target, moved[0])
            remedies.append(Remedy("apply", "points it there", "relinked", edit, mechanical=True))
        elif rule == "broken-index-link":
            remedies.append(
                Remedy("apply", "removes the entry", "unlisted", partial(_remove, target))
            )
        yield Finding(
            rule,
            "error" if rule == "broken-index-link" else "warning",
            page,
            line,
            message,
            target,
            brief=target,
            remedies=tuple(remedies),
        )


def _missing(tree: Tree) -> dict[tuple[str, str, str], int]:
    missing: dict[tuple[str, str, str], int] = {}
    for page, entry, target, found in tree.catalogue.listings:
        # Only Markdown is sure to travel with a tree; scripts and pictures often stay behind.
        expected = is_markdown(target) or not posixpath.splitext(target)[1]
        if not found and expected and target != _NEVER_ON_A_HOST:
            missing.setdefault(("broken-index-link", page, target), entry.link.line)
    indexes = set(tree.catalogue.pages)
    for path, note in tree.notes.items():
        if note.links and not (path in indexes or is_archived(path) or leaves_tree(path)):
            for link in (link for link in note.links if link.kind != "code"):
                target, found = tree.resolver.resolve(path, link)
                if not found and is_markdown(target) and target != _NEVER_ON_A_HOST:
                    missing.setdefault(("broken-link", path, target), link.line)
    return missing


def _add(path: str, editor: Editor, summary: str) -> None:
    add_entry(editor, path, summary)


def _remove(target: str, editor: Editor, _: str) -> None:
    remove_entries(editor, target)


def _retarget(page: str, old: str, new: str, editor: Editor, _: str) -> None:
    editor.put(page, relinked(editor, page, page, old, new))
