"""Lessons that have lasted, and that other notes rely on."""

from collections.abc import Iterator
from functools import partial

from notedesk.core.base import clock
from notedesk.core.base.strings import listing
from notedesk.core.curate.comparing import speaks_of_now
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.page_kinds import is_record
from notedesk.core.curate.promotion import runbook_path, to_runbook
from notedesk.core.curate.references.work_papers import is_filed_as_work_paper
from notedesk.core.curate.rule import Rule
from notedesk.core.notes.targets import stem
from notedesk.core.notes.tree import Tree
from notedesk.core.store.items import Question
from notedesk.core.store.workspace import Workspace

PROMOTE_AFTER_DAYS = 90
PROMOTE_AFTER_CITATIONS = 3
_SOLVED = frozenset(("resolved", "fixed"))  # a problem is, and leaves a lesson. Work is only done


def _promotable(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    for path in tree.with_status(_SOLVED):
        status = tree.status(path)
        if not (status and speaks_of_now(tree, path)) or runbook_path(tree, path) == path:
            continue
        if tree.page(path).kind == "project" or is_filed_as_work_paper(path):
            continue
        citing = [page for page in tree.backlinks(path) if _relies(tree, page)]
        if len(citing) < PROMOTE_AFTER_CITATIONS:
            continue
        if (days := (clock.today() - tree.dated(path)[0]).days) >= PROMOTE_AFTER_DAYS:
            question = Question("The runbook's path", runbook_path(tree, path))
            edit = partial(_promote, path)
            promote = Remedy(
                "apply", "makes it a runbook", "promoted", edit, question, confirm=True
            )
            message = f"It has been {status.word} for {days} days, and {listing(citing)} cite it."
            brief = f"cited {len(citing)} times"
            yield Finding(
                "promotable",
                "suggestion",
                path,
                status.line,
                message,
                brief=brief,
                remedies=(promote,),
            )


def _relies(tree: Tree, page: str) -> bool:
    """An index lists everything, also one that the main index does not lead to."""
    is_living = speaks_of_now(tree, page) and not is_record(tree, page)
    is_index = page in tree.catalogue.pages or stem(page).lower().startswith(("memory", "index"))
    return is_living and not is_index


def _promote(path: str, editor: Editor, runbook: str) -> None:
    to_runbook(editor, path, runbook)


PROMOTABLE = Rule(
    "promotable",
    "suggestion",
    _promotable,
    finds="A lesson, resolved for 90 days, that three notes cite. Indexes and records do not count",
    cures="Make it a runbook",
    word="promote",
)
