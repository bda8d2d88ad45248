"""The values file: only a person may change it, and we know which text they last approved."""

import os
from contextlib import suppress
from dataclasses import replace

from notedesk.core.errors import NotedeskError
from notedesk.core.hashing import digest_or_none
from notedesk.core.paths import read_file
from notedesk.core.settings.host import Host
from notedesk.core.store import events
from notedesk.core.store.kept import Kept
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.plan import Change, EventFields, Plan
from notedesk.core.store.state import prepare, read_json, write_json

_BASELINES = "values.json"
_APPROVED, _EDITED = "values-approved", "values-edited"


def values_change(host: Host, plan: Plan) -> Change | None:
    real = os.path.realpath(host.values_file)
    return next((c for c in plan.writes if os.path.realpath(c.file) == real), None)


def guarded(host: Host, plan: Plan) -> Plan:
    """Refuse anyone but a person, and record a person's change as approved."""
    change = values_change(host, plan)
    if change is None:
        return plan
    if plan.by != "person":
        raise NotedeskError(f"{change.name} is the values file.", "Only a person may change it.")
    if plan.undoes:  # it retracts or repeats the event of the plan that it reverses
        return plan
    note_baseline(host)
    own = {"from": change.expected, "to": digest_or_none(change.after)}
    event = events.curation("values", host.settings.values_file, _EDITED, "", **own)
    return replace(plan, events=(*plan.events, event))


def approval(host: Host, content: bytes | None, why: str) -> EventFields:
    key = None if content is None else Kept(host).put(content)
    return events.curation("values", host.settings.values_file, _APPROVED, why, to=key)


def note_baseline(host: Host) -> str | None:
    """The file as Notedesk first found it, which is taken to be approved."""
    name, known = host.settings.values_file, read_json(host.state / _BASELINES) or {}
    if name in known:
        baseline: str | None = known[name]
        return baseline
    content = read_file(host.values_file)
    with suppress(OSError):  # a full disk must not stop anyone from reading
        prepare(host)
        key = None if content is None else Kept(host).put(content)
        write_json(host.state / _BASELINES, known | {name: key})
    return digest_or_none(content)


def approved_hash(host: Host, ledger: Ledger) -> str | None:
    approved = note_baseline(host)
    for event in ledger.curation_of(host.settings.values_file):
        # A person's edit on top of a change that nobody approved does not approve that change.
        follows = event.decision == _EDITED and event.own.get("from") == approved
        if event.by_person and (follows or event.decision == _APPROVED):
            approved = event.own.get("to")
    return approved
