"""What the rules about two notes have in common."""

import re
from collections.abc import Callable
from typing import Any

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.notes.index.topics import POINTER_LINES
from notedesk.core.notes.targets import is_journal, is_template
from notedesk.core.notes.tree import Tree
from notedesk.core.text.guard.secrets import mask_secrets

_LISTS_OTHERS = lazy(r"(?i)[-_ ]index\.\w+$")
_LONGEST_QUOTE = 160


def speaks_of_now(tree: Tree, path: str) -> bool:
    """A journal records what was true on its day, and an index repeats its notes on purpose."""
    if path == tree.main_index or is_template(path) or _LISTS_OTHERS.search(path):
        return False
    if (inner := tree.dialect.each_folder) and path.partition("/")[2] in inner.indexes:
        return False
    return tree.is_current(path) and not is_journal(path)


def same_scope(tree: Tree, one: str, other: str) -> bool:
    """Two projects, or two subagents, may well say one thing alike, or differently."""
    if tree.dialect.each_folder:
        return one.partition("/")[0] == other.partition("/")[0]
    scopes = [path.rpartition("/")[0] for path in (one, other) if re.match(r"projects/.+/", path)]
    return len(scopes) < 2 or scopes[0] == scopes[1]


def know_of_each_other(tree: Tree, one: str, other: str) -> bool:
    """Whether one discusses the other. A place in its "Related" list shows no such thing."""
    return any(
        pair in tree.lineage.pairs or _discusses(tree, *pair)
        for pair in ((one, other), (other, one))
    )


def _discusses(tree: Tree, path: str, other: str) -> bool:
    lines = {x.line - 1 for x in tree.links(path) if tree.resolver.resolve(path, x)[0] == other}
    own = lines.difference(tree.index.fact(POINTER_LINES, path) or ()) if lines else lines
    return any(line >= tree.page(path).header_length for line in own)


def remembered(tree: Tree, name: str, compute: Callable[[], list[Any]]) -> list[Any]:
    """JSON data that depends on the notes' texts alone, kept until one of them changes."""
    key, kept = f"{tree.dialect.name} {tree.fingerprint}", tree.cache.get(name)
    if not kept or kept[0] != key:
        tree.cache.put(name, kept := [key, compute()])
    return list(kept[1])


def quoted_line(tree: Tree, path: str, line: int) -> str:
    text = one_line("".join(mask_secrets(tree.text(path)).split("\n")[line - 1 : line]))
    return f'"{shorten(text, _LONGEST_QUOTE)}"'
