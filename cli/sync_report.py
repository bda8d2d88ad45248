"""What a sync did, as text and as JSON."""

from notedesk.cli.output import say
from notedesk.cli.plans import plan_json, preview, tree_line
from notedesk.core.notes.settings.host import Host
from notedesk.core.recall.fixes.exchange import Exchanged
from notedesk.core.sync.mirror.report import carried_json
from notedesk.core.sync.mirror.run import Carried
from notedesk.core.sync.run import SyncRun


def run_json(host: Host, run: SyncRun) -> dict[str, object]:
    return {
        "runId": run.id,
        "status": run.status,
        "summary": run.summary,
        "paths": [
            {"path": r.divergence.path, "action": r.act.name.lower(), "why": r.reason}
            for r in run.rulings
        ],
        "tree": str(host.tree),
        "notices": run.notices,
        "plan": run.plan and plan_json(host, run.plan, run.entry),
        "mirror": run.mirror and _mirror_json(host, run.mirror),
        "fixes": _fixes_json(run.fixes) if isinstance(run.fixes, Exchanged) else None,
        "handoff": run.handed and run.handed._asdict(),
    }


def _mirror_json(host: Host, carried: Carried) -> dict[str, object]:
    return carried_json(carried) | {"plans": [plan_json(host, *each) for each in carried.plans]}


def _fixes_json(done: Exchanged) -> dict[str, object]:
    return {
        "pool": done.pool or None,
        "sent": [report._asdict() for report in done.sent],
        "withdrawn": [report._asdict() for report in done.withdrawn],
        "waiting": len(done.outgoing.waiting),
        "applied": not done.is_dry_run,
    }


def describe(host: Host, run: SyncRun) -> None:
    say("\n".join(run.lines) or "Sync: nothing to do.")
    for plan, entry in run.plans:
        if entry is None:
            preview(plan)
        elif not entry.bookkeeping:
            what = "what the mirror brought" if entry.mirror_events else "the run"
            say(f"`notedesk undo {entry.id}` reverts {what}.")
    if any(entry and not entry.bookkeeping for _, entry in run.plans):
        say(tree_line(host))
