"""Ledger events, in the format that we share with the Mind Maintainer."""

import json
from functools import cache, lru_cache
from typing import Any, NamedTuple

from notedesk.core.base import clock
from notedesk.core.base.decoding import text_of
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.plan import Actor, EventFields, Plan
from notedesk.core.text.guard import safe
from notedesk.core.text.guard.masking import KnownSecrets
from notedesk.core.text.guard.secrets import mask_secrets

RECONCILIATION = "reconciliation-decision"
CURATION = "curation-decision"
SUMMARY = "preflight-summary"

MIRROR = "mirror"  # the target of a curation event
TAKEN_UNREAD = "taken-unread"  # a decision about the mirror, whose texts count as changes to review

KEEP_LOCAL = "local-authoritative"
MERGED = "merged"
HOLD = "needs-human-review"
WORKLIST = "preflight-worklist"
FINAL = (KEEP_LOCAL, MERGED)
UNRESOLVED = (HOLD, WORKLIST)

DEFAULT_RECHECK = "shared-hash-change"
_LONGEST_RATIONALE = 500
_SUBJECT_KEYS = (
    "target",
    "path",
    "sharedRef",
    "sharedHash",
    "localHash",
    "scope",
    "authority",
    "mergePolicy",
)


class Event(NamedTuple):
    line: int
    kind: str
    timestamp: str
    target: str
    path: str
    decision: str
    shared_ref: str | None
    shared_hash: str | None
    local_hash: str | None
    recheck: str
    policy_version: str
    rationale: str
    run_id: str
    own: dict[str, Any]  # our fields; empty in the maintainer's events

    @property
    def by_person(self) -> bool:
        return self.own.get("by") == Actor.PERSON


def read_event(fields: dict[str, Any], line: int) -> Event:
    """Models write these lines too, so no field's type is taken on trust."""

    def text(key: str) -> str:
        value = fields.get(key)
        return value if isinstance(value, str) else ""

    own = fields.get("notedesk")
    return Event(
        line=line,
        kind=text("eventType"),
        timestamp=text("timestamp"),
        target=text("target"),
        path=text("path"),
        decision=text("decision"),
        shared_ref=text("sharedRef") or None,
        shared_hash=text("sharedHash") or None,
        local_hash=text("localHash") or None,
        recheck=recheck_text(fields.get("recheck")),
        policy_version=text("policyVersion"),
        rationale=_masked(text("rationale")),
        run_id=text("runId"),
        own=own if isinstance(own, dict) else {},
    )


# Other programs' rationales were never screened, and most of them repeat on every run.
_masked = lru_cache(maxsize=4096)(mask_secrets)


def recheck_text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return value if isinstance(value, str) else DEFAULT_RECHECK


def curation(
    target: str, path: str, decision: str, rationale: str = "", **own: object
) -> EventFields:
    return {
        "eventType": CURATION,
        "target": target,
        "path": path,
        "decision": decision,
        "rationale": rationale,
        "notedesk": own,
    }


def stamped(host: Host, plan: Plan, plan_id: str) -> list[EventFields]:
    """The plan's events with every field of the format, and their rationales screened."""
    setting = host.maintainer.get
    by_model = plan.by is not Actor.PERSON
    envelope = {
        "schemaVersion": 1,
        "timestamp": clock.timestamp(),
        "agentId": setting("AGENT_ID"),
        "runId": setting("RUN_ID") or clock.run_id(),
        "model": setting("MODEL") if by_model else None,
        "reasoningLabel": setting("REASONING") if by_model else None,
        "sourceIssue": setting("SOURCE_ISSUE"),
        "policyVersion": host.maintainer.policy_version,
        **dict.fromkeys(_SUBJECT_KEYS),
    }
    whole = [
        envelope
        | event
        | {"notedesk": {"by": plan.by} | event.get("notedesk", {}) | {"plan": plan_id}}
        for event in screened(plan)
    ]
    travels = whole and host.ledger.is_relative_to(host.tree)
    return [portable(host, event) for event in whole] if travels else whole


def portable(host: Host, event: EventFields) -> EventFields:
    """For a ledger that others read: it does not say where this machine keeps things."""
    folders = {host.tree: "", host.state: "", host.home: "~/"}
    places = {f"{folder}/": short for folder, short in folders.items() if folder.name}

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cleaned(item) for key, item in value.items()}
        if isinstance(value, list):
            return [cleaned(item) for item in value]
        if isinstance(value, str):
            for place, short in places.items():
                value = value.replace(place, short)
        return value

    return {key: cleaned(value) for key, value in event.items()}


def screened(plan: Plan) -> list[EventFields]:
    """The plan's events, each with a rationale that may be stored and shown."""
    # The policy's reasons are our own words, and a run may bring thousands of files.
    quotes_files = plan.by is not Actor.POLICY and any(e.get("rationale") for e in plan.events)
    changes = plan.changes if quotes_files else ()
    secrets = KnownSecrets(*(text_of(side) for c in changes for side in (c.before, c.after)))

    @cache  # the events of one plan share a few reasons
    def cleaned(rationale: str) -> str:
        return shorten(one_line(safe(secrets.mask(rationale))), _LONGEST_RATIONALE)

    return [e | {"rationale": cleaned(e.get("rationale") or plan.title)} for e in plan.events]


def as_lines(events: list[EventFields]) -> bytes:
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events).encode()
