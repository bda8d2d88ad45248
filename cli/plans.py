"""Applies a plan, or shows it, and says what happened."""

from collections.abc import Callable

from notedesk.cli.output import say, say_json
from notedesk.core.base.decoding import text_of
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.strings import one_name
from notedesk.core.desk.reach import Listener, unreached
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.apply import apply, apply_fresh
from notedesk.core.store.events import screened
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.plan import Plan


def carry_out(host: Host, plan: Plan, dry_run: bool, as_json: bool) -> None:
    report(host, plan, None if dry_run else apply(host, plan), as_json)


def apply_or_show(host: Host, build: Callable[[], Plan], dry_run: bool, as_json: bool) -> None:
    """For edits to notes, which agents may be changing too. An empty one is not recorded."""
    plan, entry = (build(), None) if dry_run else apply_fresh(host, build)
    if as_json or not plan.is_empty:
        report(host, plan, entry, as_json)
    else:
        say("That is already so. Nothing changed.")


def report(host: Host, plan: Plan, entry: JournalEntry | None, as_json: bool) -> None:
    """Without an entry, the plan was not applied."""
    if as_json:
        say_json(plan_json(host, plan, entry))
        return
    if entry:
        say(f"{one_name(plan.title)}. `notedesk undo {entry.id}` reverts it.")
    else:
        preview(plan)
    if remark := _remark(host, plan):
        say(remark)
    say(tree_line(host))


def _remark(host: Host, plan: Plan) -> str:
    return f"{plan.remark} {unreached(host, plan, Listener.SHELL)}".strip()


def tree_line(host: Host) -> str:
    return f"Tree: {host.tree}"


def plan_json(host: Host, plan: Plan, entry: JournalEntry | None) -> dict[str, object]:
    return {
        "id": entry.id if entry else None,
        "tree": str(host.tree),
        "title": plan.title,
        "applied": entry is not None,
        "changes": [
            {
                "path": c.name,
                "action": c.verb,
                "before": c.expected,
                "after": digest_or_none(c.after),
            }
            for c in plan.writes
        ],
        "git": [{"path": step.path, "action": step.verb} for step in plan.staging],
        "events": entry.events if entry else screened(plan),
        "remark": _remark(host, plan),
    }


def preview(plan: Plan) -> None:
    # Both are slow to import, and only for a dry run.
    from notedesk.core.store.file_changes import file_changes
    from notedesk.core.text.merge.patch import unified

    say(f"Dry run, nothing written: {one_name(plan.title)}")
    for each in file_changes(plan.writes):
        lines = unified(text_of(each.change.before), text_of(each.change.after), context=2)
        say("\n".join([f"{each.verb} {one_name(each.label)}", *lines]))
    for step in plan.staging:
        say(f"git: {step.verb} {one_name(step.path)}")
    for event in plan.events:
        say(f"decision: {event['decision']} {one_name(event.get('path') or '')}".rstrip())
