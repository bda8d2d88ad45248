"""What a commit says besides its notes: this machine's row, its offers, and news of single notes."""

from collections.abc import Callable
from dataclasses import dataclass

from notedesk.core.base import clock
from notedesk.core.store.mirror_settings import machine_id, machine_name
from notedesk.core.sync.mirror.catching_up import note_standing
from notedesk.core.sync.mirror.doings import Doings
from notedesk.core.sync.mirror.layouts import Facts
from notedesk.core.sync.mirror.local import LocalNotes
from notedesk.core.sync.mirror.machines import Machine, Offer
from notedesk.core.sync.mirror.policy import Ruling
from notedesk.core.sync.mirror.record import UNAPPROVED, Hold, Record
from notedesk.core.sync.mirror.remote import Outgoing
from notedesk.core.text.merge.difference import Version, Versions, are_alike

_DAY = 24 * 3600


@dataclass
class Telling:
    facts: Facts
    machines: dict[str, Machine]
    offered: dict[str, bytes | None]  # the offers' texts that change in the remote, by path
    is_news: bool  # worth a commit by itself


def today() -> int:
    return int(clock.now().timestamp()) // _DAY


def note_standings(record: Record, doings: Doings, rulings: list[Ruling]) -> None:
    """What a person said here of a text that is being replaced is no news."""
    replaced = {path for ruling in rulings if ruling.comes_in for path in ruling.difference.paths}
    for path, standing in doings.standings():
        if standing == UNAPPROVED or path not in replaced:
            record.untold[path] = standing
            note_standing(record, path, standing, "")


def telling(
    local: LocalNotes,
    doings: Doings,
    rulings: list[Ruling],
    remote: Versions,
    may_leave: Callable[[Ruling], bool],
) -> Telling:
    record, own_id = local.record, machine_id(local.host, local.record.id)
    held = {path for ruling in rulings if ruling.hold for path in ruling.difference.paths}
    leaving = {path for ruling in rulings if ruling.goes_out for path in ruling.difference.paths}
    known = {*remote, *leaving, *record.deleted}
    record.untold = {p: s for p, s in record.untold.items() if p in known or p in held}
    standings = {
        path: standing
        for path, standing in record.untold.items()
        if path in leaving or not (path in held or standing == UNAPPROVED)
    }
    modes = ((path, local.privacy(path)) for path in local.versions.keys() - held)
    private = {p: m for p, m in modes if m and m & (was := record.private.get(p, 0o666)) != was}

    machines = dict(record.machines)
    for id_, answer, paths in record.answers:
        if id_ in machines and held.isdisjoint(paths):
            machines[id_] = machines[id_].answered(answer)
    before = machines.get(own_id)
    conflicts = [r for r in rulings if r.hold is Hold.CONFLICT and may_leave(r)]
    offers, offered = _offers(local, conflicts, before.offers if before else [])
    named = {*remote, *(ruling.difference.path for ruling in conflicts)}
    waiting = [(r.difference.path, str(r.hold)) for r in rulings if r.hold]
    machines[own_id] = Machine(
        machine_name(local.host),
        int(clock.now().timestamp()),
        [(path if path in named else "", hold) for path, hold in waiting],
        offers,
        [],
    )
    is_as_told = before and before.synced // _DAY == today() and not offered
    unchanged = before and machines | {own_id: machines[own_id]._replace(synced=before.synced)}
    facts = {
        "machine": machine_name(local.host),
        "id": own_id,
        "standing": standings,
        "private": {path: mode & record.private.get(path, mode) for path, mode in private.items()},
        "undone": sorted(filter(doings.is_an_undone_sync, leaving)),
    }
    is_news = bool(standings or private) or not (is_as_told and unchanged == record.machines)
    return Telling(facts, machines, offered, is_news)


def _offers(
    local: LocalNotes, conflicts: list[Ruling], earlier: list[Offer]
) -> tuple[list[Offer], dict[str, bytes | None]]:
    """A text that is in the remote already keeps its blob. A new one gets that with its commit."""
    there: dict[str, Version] = {offer.text.path: offer.text for offer in earlier if offer.text}
    offers, texts = [], dict[str, bytes | None](dict.fromkeys(there))
    for ruling in conflicts:
        base, text, against = ruling.difference
        if text and are_alike(text, there.get(text.path)):
            text = there[text.path]
            del texts[text.path]
        elif ruling.local:
            texts[ruling.local.path] = ruling.local.content
        when = (text and local.modified(text.path)) or 0
        offers.append(Offer(base, text, against, when))
    return offers, texts


def outgoing(rulings: list[Ruling], local: LocalNotes) -> dict[str, Outgoing]:
    now = int(clock.now().timestamp())
    changes = {path: Outgoing(None, now) for ruling in rulings for path in ruling.difference.paths}
    for result in filter(None, (ruling.result for ruling in rulings)):
        changes[result.path] = Outgoing(result.content, local.modified(result.path) or now)
    return changes
