"""The values file: only a person may change it, and we know which text they last approved."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from notedesk.core.errors import NotedeskError
from notedesk.core.hashing import digest_or_none
from notedesk.core.paths import read_file
from notedesk.core.records import read_untyped, write_json
from notedesk.core.settings.host import Host
from notedesk.core.state_folder import Stored
from notedesk.core.store import events
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.plan import Actor, Change, EventFields, Plan
from notedesk.core.store.state import prepare
from notedesk.core.store.versions import VersionStore

UNKNOWN = "unknown"  # in place of a hash, where nothing says what text was approved
_TARGET, _APPROVED, _EDITED = "values", "values-approved", "values-edited"


def values_name(host: Host) -> str:
    """As people and the ledger name it: by its path in the tree, if it has one."""
    file = host.values_file
    inside = file.is_relative_to(host.tree)
    return str(file.relative_to(host.tree)) if inside else host.settings.values_file


def values_change(host: Host, plan: Plan) -> Change | None:
    return next((change for change in plan.writes if host.is_values_file(change.file)), None)


def guarded(host: Host, plan: Plan) -> Plan:
    """Refuse anyone but a person, and record a person's change as approved."""
    change = values_change(host, plan)
    if change is None:
        return plan
    if plan.by is not Actor.PERSON:
        raise NotedeskError(
            f"{change.name} is the values file.",
            "Only a person may change it.",
            Path(os.path.realpath(change.file)),
        )
    if plan.undoes:  # it retracts or repeats the event of the plan that it reverses
        return plan
    note_baseline(host)
    own = {"from": change.expected, "to": digest_or_none(change.after)}
    event = events.curation(_TARGET, values_name(host), _EDITED, "", **own)
    return replace(plan, events=(*plan.events, event))


def approval(host: Host, content: bytes | None, why: str) -> EventFields:
    key = None if content is None else VersionStore(host).put(content)
    return events.curation(_TARGET, values_name(host), _APPROVED, why, to=key)


def note_baseline(host: Host) -> str | None:
    """The tree's first values file as Notedesk found it, which is taken to be approved."""
    known = read_untyped(host.state / Stored.VALUES)
    if not isinstance(known, dict):
        if os.path.lexists(host.state / Stored.VALUES):  # afresh, it would approve what is there
            return UNKNOWN if os.path.lexists(host.values_file) else None
        known = {}
    for name, baseline in known.items():
        if _names_it(host, name):
            return baseline and str(baseline)
    try:
        content = read_file(host.values_file)
    except NotedeskError:
        return UNKNOWN
    if known and content is not None:  # or naming another file would approve whatever it holds
        return UNKNOWN
    with suppress(OSError):  # a full disk must not stop anyone from reading
        prepare(host)
        key = None if content is None else VersionStore(host).put(content)
        write_json(host.state / Stored.VALUES, known | {values_name(host): key})
    return digest_or_none(content)


def approved_hash(host: Host, ledger: Ledger) -> str | None:
    approved = note_baseline(host)
    said = (e for events in ledger.curation.values() for e in events if e.target == _TARGET)
    for event in sorted(said, key=lambda event: event.line):
        # A person's edit on top of a change that nobody approved does not approve that change.
        follows = event.decision == _EDITED and event.own.get("from") == approved
        counts = event.by_person and ledger.stands(event) and _names_it(host, event.path)
        if counts and (follows or event.decision == _APPROVED):
            approved = event.own.get("to")
    return approved


def _names_it(host: Host, name: str) -> bool:
    """Spelling the setting another way does not start afresh."""
    return "\0" not in name and host.is_values_file(host.values_file_for(name))
