"""Git proves that a name is gone. It cannot prove that the note still relies on it."""

from itertools import islice

from notedesk.core.base.regexes import lazy
from notedesk.core.curate.page_kinds import (
    gives_orders,
    is_left_as_written,
    is_record,
    is_taken_as_current,
)
from notedesk.core.curate.references.citations import CitationKind
from notedesk.core.curate.references.inquiry import DeadReference
from notedesk.core.curate.references.wording import Story
from notedesk.core.notes.tree import Tree

_SAVED_PLAN = lazy(r"/plan-[^/]*\.prompt\.md$")  # as Copilot's plan mode names them
_SKILL = lazy(r"/\.[\w-]++/skills/[^/]++/")


def doubt_about(tree: Tree, dead: DeadReference) -> str:
    """Why the owner may want the line as it is. Empty if nothing says so."""
    page, cited = dead.loss.page.name, dead.loss.citation
    if dead.was_known:
        return "That commit wrote this line too."
    if dead.loss.is_refilled:
        return "The folder may be only empty, which git cannot show."
    is_paper = cited.in_work_paper or is_record(tree, page)
    if cited.story is Story.HERE or ((cited.story or is_paper) and not gives_orders(tree, page)):
        return "It may tell of the past, or give an example."
    if cited.kind is CitationKind.PATH and "/" not in cited.name:
        return "A bare name may mean another file."
    if _is_short_for_the_new_path(tree, dead):
        return "It may be short for the new path."
    if _SAVED_PLAN.search(page):
        return "It is a saved plan."
    is_a_part = cited.kind is CitationKind.PATH and not dead.loss.is_exact
    if is_a_part and not gives_orders(tree, page):
        return "Part of a path may mean another file."
    skill = cited.kind.is_path and _SKILL.search(str(dead.loss.page.file))
    if skill and not (dead.loss.is_exact or skill[0] in f"/{dead.loss.lost}"):
        return "A skill may speak of other projects."
    return ""


def _is_short_for_the_new_path(tree: Tree, dead: DeadReference) -> bool:
    """It moved into a folder that its line names already."""
    page, cited, new = dead.loss.page.name, dead.loss.citation, dead.loss.moved_to or ""
    if cited.kind is CitationKind.COMMAND or not (
        new.endswith(f"/{cited.name}") and tree.has(page)
    ):
        return False
    line = "".join(islice(tree.lines(page), cited.line - 1, cited.line))
    return new.removesuffix(cited.name) in line


def is_an_aside(tree: Tree, dead: DeadReference) -> bool:
    """A note that is written once, after a piece of work, names that day's files in passing."""
    page, cited = dead.loss.page.name, dead.loss.citation
    if tree.is_note(page) and is_left_as_written(tree, page):
        return True
    is_written_once = tree.dialect.index_limits or tree.dialect.name == "solutions"
    if not (is_written_once and tree.is_note(page)) or is_taken_as_current(tree, page):
        return False
    is_named = cited.kind in (CitationKind.PATH, CitationKind.SLASHED)
    return is_named and not dead.loss.moved_to and tree.page(page).kind != "reference"
