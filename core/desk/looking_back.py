"""What changed in a project since a date or a commit, as far as git knows its trees."""

from collections.abc import Iterator, Mapping

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.strings import count
from notedesk.core.desk.project_snapshot import ProjectSnapshot
from notedesk.core.desk.snapshot import Snapshot
from notedesk.core.review import decide
from notedesk.core.review.inbox import change_item
from notedesk.core.review.review import Review
from notedesk.core.review.since import texts_since
from notedesk.core.store.items import Item, in_order
from notedesk.core.store.plan import Plan, combine


def changes_since(project: ProjectSnapshot, since: str) -> list[Item]:
    reviews = {id(m): Review(m, earlier) for m, earlier in _earlier_texts(project, since)}

    def items_of(member: Snapshot) -> list[Item]:
        review = reviews.get(id(member))
        return [change_item(review, change) for change in review.changes()] if review else []

    return in_order(project.gathered(items_of))


def look_back(project: ProjectSnapshot, since: str) -> Plan:
    """So that those changes wait for review."""
    own = ((m, decide.look_back(m.review, then)) for m, then in _earlier_texts(project, since))
    plans = [project.placed(member, plan) for member, plan in own if plan.accepts]
    if not (files := sum(len(plan.accepts) for plan in plans)):
        raise NotedeskError(f"No note has changed since {since}.", "Try an earlier date.")
    return combine(f"Looked back to {since}: {count(files, 'file')} to review", plans)


def _earlier_texts(
    project: ProjectSnapshot, since: str
) -> Iterator[tuple[Snapshot, Mapping[str, bytes | None]]]:
    """Of the trees in the project's repository, or else of the main one. A commit is of one only."""
    root = project.host.project
    inside = [m for m in project.members if root and repository_root(m.host.tree) == root]
    for member in inside or [project.main]:
        if member.host.tree.is_dir():
            texts = texts_since(member.tree, since).items()
            yield member, {path: text for path, text in texts if project.is_own(member, path)}
