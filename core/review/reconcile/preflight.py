"""The Mind Maintainer's preflight: the same worklist, events and files, for the same host."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.files import write_atomic
from notedesk.core.base.hashing import digest_or_none
from notedesk.core.base.strings import count
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.review.reconcile.area import Area, Pair
from notedesk.core.review.reconcile.record import is_current
from notedesk.core.review.reconcile.remotes import fetch, remotes
from notedesk.core.review.reconcile.survey import areas, survey
from notedesk.core.store import events
from notedesk.core.store.apply import apply, recover
from notedesk.core.store.ledger import Ledger, read_ledger
from notedesk.core.store.locks import run_lock
from notedesk.core.store.plan import Actor, EventFields, Plan
from notedesk.core.text.guard import safe

NOOP, WORK, FAILED = "preflight-noop", "preflight-worklist", "preflight-failed"

_PROTECTED_FILES = ("INDEX.md", "credentials/NOTES.md", "state/HOST.md", "state/CURRENT.md")
_PROTECTED_FOLDERS = ("tasks/", "ledger/", "runbooks/", "projects/")


class Row(NamedTuple):
    target: str
    reason: str
    merge_policy: str
    authority: str
    scope: str = "local"


_FORCED = Row("manual-recheck", "A full run was asked for.", "manual-review", "linear", "generated")
_GUIDANCE = Row("agents-managed-block", "The guidance block differs.", "managed-block", "shared")
_SKILL = Row(
    "skill-install", "The installed skill differs, or is absent.", "shared-owned", "shared"
)
_UNRESOLVED = Row("durable-note-unresolved", "It is still undecided.", "manual-review", "local")
_PROTECTED = Row("durable-note-conflict", "A protected note differs.", events.KEEP_LOCAL, "local")
_MISSING = Row("durable-note-missing", "The note is not here.", "shared-owned", "shared")
_DIFFERS = Row("durable-note-conflict", "The note differs.", "manual-review", "local")


class Preflight(NamedTuple):
    result: dict[str, Any]
    plan: Plan


def run_preflight(host: Host, dry_run: bool = False) -> Preflight:
    with run_lock(host):
        recover(host)
        preflight = _compare(host)
        if not dry_run:
            apply(host, preflight.plan)
            write_result(preflight.result)
        return preflight


def no_shared_source() -> NotedeskError:
    return NotedeskError(
        "This tree has no shared source.", "Set `shared` in .notedesk.toml to a git URL."
    )


def _compare(host: Host) -> Preflight:
    if not remotes(host):
        raise no_shared_source()
    fetched = fetch(host)
    run_id = host.maintainer.get("RUN_ID") or clock.run_id()
    if fetched.failures:
        return _outcome(host, run_id, FAILED, str(fetched.failures[0]))
    tree, ledger = read_tree(host), read_ledger(host)
    guidance, skills, notes = areas(host, tree)
    worklist, automatic, skipped = [], [], 0
    if host.maintainer.force_full:
        whole = Pair("", None, digest_or_none(guidance.shared_file))
        worklist.append(_item(_FORCED, guidance, whole) | {"path": None})
    for area, row in ((guidance, _GUIDANCE), (skills, _SKILL)):
        worklist += [_item(row, area, p) for p in area.pairs() if p.local_hash != p.shared_hash]
    for pair in (pair for pair in notes.pairs() if pair.local_hash != pair.shared_hash):
        if found := _note_row(host, ledger, pair):
            worklist.append(_item(found, notes, pair))
            continue
        skipped += 1
        if pair.path not in ledger.priors:
            automatic.append(_item(_PROTECTED, notes, pair))
    status = WORK if worklist else NOOP
    summary = (
        f"{count(len(worklist), 'item')} to review; {count(skipped, 'known difference')} skipped."
    )
    # The survey also remembers the sides that are equal now, which no event records.
    notices = [*fetched.notices, *survey(host, tree, ledger).notices, *damage_notices(ledger)]
    extra = {"sharedNotesRef": notes.clone.ref, "skillsRef": skills.clone.ref, "notices": notices}
    return _outcome(
        host,
        run_id,
        status,
        summary,
        worklist=worklist,
        automatic=automatic,
        skipped=skipped,
        extra=extra,
    )


def damage_notices(ledger: Ledger) -> list[str]:
    return [
        f"The decision log's line {line} {problem}. `notedesk repair` mends it and keeps the original."
        for line, problem in ledger.damage[:10]
    ]


def _note_row(host: Host, ledger: Ledger, pair: Pair) -> Row | None:
    """None where the note is skipped."""
    prior = ledger.priors.get(pair.path)
    protected = pair.path in _PROTECTED_FILES or pair.path.startswith(_PROTECTED_FOLDERS)
    guarded = protected and pair.local_hash is not None
    if prior and prior.decision in events.UNRESOLVED:
        return _UNRESOLVED
    if (guarded and prior is None) or is_current(prior, pair, host.maintainer):
        return None
    return _PROTECTED if guarded else _MISSING if pair.local_hash is None else _DIFFERS


def _item(row: Row, area: Area, pair: Pair) -> dict[str, Any]:
    return {
        "target": row.target,
        "path": pair.path,
        "reason": row.reason,
        "sharedRef": area.clone.ref,
        "sharedHash": pair.shared_hash,
        "localHash": pair.local_hash,
        "mergePolicy": row.merge_policy,
        "authority": row.authority,
        "scope": row.scope,
    }


def _event(item: dict[str, Any], decision: str, recheck: str, **own: object) -> EventFields:
    subject = {key: value for key, value in item.items() if key != "reason"}
    return subject | {
        "eventType": events.RECONCILIATION,
        "decision": decision,
        "rationale": item["reason"],
        "recheck": recheck,
        "notedesk": own,
    }


def summary_event(status: str, summary: str, waiting: int, skipped: int) -> EventFields:
    return {
        "eventType": events.SUMMARY,
        "target": "preflight",
        "decision": status,
        "rationale": summary,
        "worklistCount": waiting,
        "skippedKnownConflictCount": skipped,
        "recheck": "manual" if status == NOOP else "next-run",
    }


def _outcome(
    host: Host,
    run_id: str,
    status: str,
    summary: str,
    *,
    worklist: Sequence[dict[str, Any]] = (),
    automatic: Sequence[dict[str, Any]] = (),
    skipped: int = 0,
    extra: dict[str, Any] | None = None,
) -> Preflight:
    folder, name = host.runs / "preflight", run_id.replace("/", "-")
    result = {
        "schemaVersion": 1,
        "runId": run_id,
        "status": status,
        "summary": summary,
        "policyVersion": host.maintainer.policy_version,
        "sourceIssue": host.maintainer.get("SOURCE_ISSUE"),
        "sharedNotesRef": None,
        "skillsRef": None,
        "resultPath": str(folder / f"{name}-result.json"),
        "worklistPath": str(folder / f"{name}-worklist.md") if worklist else None,
        "ledgerPath": str(host.ledger),
        "skippedKnownConflictCount": skipped,
        "worklist": list(worklist),
        "notices": [],
    } | (extra or {})
    appended = [
        *(_event(i, events.KEEP_LOCAL, events.DEFAULT_RECHECK, automatic=True) for i in automatic),
        *(_event(item, events.WORKLIST, "next-run") for item in worklist),
        summary_event(status, summary, len(worklist), skipped),
    ]
    stamped = tuple(event | {"runId": run_id} for event in appended)
    return Preflight(result, Plan("Preflight", (), stamped, Actor.POLICY, bookkeeping=True))


def write_result(result: dict[str, Any]) -> None:
    write_atomic(Path(result["resultPath"]), json.dumps(result, indent=2).encode() + b"\n")
    if result["worklistPath"]:
        write_atomic(Path(result["worklistPath"]), worklist_text(result).encode())


def worklist_text(result: dict[str, Any]) -> str:
    lines = [f"# Worklist of run {result['runId']}", "", result["summary"], ""]
    lines.append(f"Decisions go to {result['ledgerPath']}, policy {result['policyVersion']}.")
    for number, item in enumerate(result["worklist"], 1):
        lines += ["", f"## {number}. {item['target']}: {item['path'] or 'everything'}", ""]
        lines += [
            f"- {key}: {value}" for key, value in item.items() if key not in ("target", "path")
        ]
    return safe("\n".join(lines)) + "\n"
