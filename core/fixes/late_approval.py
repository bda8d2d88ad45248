"""A person's approval of a lesson that was saved before approval was on, so that its fix may go."""

from notedesk.core.fixes.saved_here import SavedHere, Standing, lesson_in
from notedesk.core.notes.tree import Tree
from notedesk.core.settings.host import Host
from notedesk.core.store import events
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.plan import Actor, Plan, require_person

_TARGET = "fix"


def approved_keys(ledger: Ledger) -> set[str]:
    """By its words, so that an approval follows a move and does not cover an edit."""
    said = (e for each in ledger.curation.values() for e in each if e.target == _TARGET)
    return {str(e.own.get("lesson")) for e in said if e.by_person and ledger.stands(e)}


def late_approval_plan(
    host: Host, tree: Tree, ledger: Ledger, path: str, why: str, by: Actor
) -> Plan | None:
    """None unless the note is such a lesson."""
    lesson = lesson_in(path, tree.text(path)) if host.settings.approval else None
    if lesson is None or lesson.key in approved_keys(ledger):
        return None
    saved = SavedHere(host).lessons
    if not any(s.key == lesson.key and s.standing is Standing.UNREVIEWED for s in saved):
        return None
    require_person(by, "approve a note", "Ask one to.")
    return Plan(
        f"Approved {path} for shared fixes",
        events=(events.curation(_TARGET, path, "approved", why, lesson=lesson.key),),
        by=by,
        remark="`notedesk fixes status` shows what goes at the next sync.",
    )
