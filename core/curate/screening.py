"""The guard's verdict on every page of a tree."""

from notedesk.core.guard.verdict import Verdict, screen
from notedesk.core.notes.tree import Tree


def screened(tree: Tree) -> dict[str, Verdict]:
    return tree.derive("guard", lambda text, _: screen(text), tree.pages)
