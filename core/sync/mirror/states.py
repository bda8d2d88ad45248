"""Each machine of a mirror, with its last sync and what waits there."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from notedesk.core.base import clock
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.mirror_settings import machine_id, machine_name
from notedesk.core.sync.mirror.contact import Contact
from notedesk.core.sync.mirror.record import Hold, Record, Waiting
from notedesk.core.sync.mirror.remote import Origin

# The reason itself stays on its machine, since it may name what must not travel.
_IN_BRIEF: dict[str, str] = {
    Hold.CONFLICT: "a conflict",
    Hold.FLAGGED: "what arrived must be read first",
    Hold.VALUES: "the locked note must be approved",
    Hold.DELETED_THERE: "it is gone from the remote",
    Hold.LOST_HERE: "it is gone, cut short or older there",
    Hold.SECRET: "it may not leave that machine",
    Hold.MOVED: "its text is in a note that waits",
}


class MachineState(NamedTuple):
    name: str
    is_this: bool
    synced: datetime | None
    waiting: list[tuple[str, str]]  # each path, if it is known here, and why

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "this": self.is_this,
            "synced": self.synced and self.synced.isoformat(timespec="seconds"),
            "waiting": [{"path": path or None, "why": why} for path, why in self.waiting],
        }

    def lines(self) -> Iterator[str]:
        last = f"last synced {clock.moment(self.synced)}" if self.synced else "has not synced yet"
        yield f"{self.name}{' (this machine)' * self.is_this} {last}."
        yield from (f"- waits: {path or 'a new note'} ({why})" for path, why in self.waiting)


def machine_states(
    host: Host, record: Record, contact: Contact, waiting: list[Waiting]
) -> Iterator[MachineState]:
    """This one first, and the others as the last sync found them."""
    own = [(each.difference.path, each.why) for each in waiting]
    yield MachineState(machine_name(host), True, clock.parse_timestamp(contact.synced), own)
    for id_, machine in sorted(record.machines.items(), key=lambda row: row[1].name):
        if id_ != machine_id(host, record.id):
            said = Origin.told(machine.name, machine.synced)
            held = [(p, _IN_BRIEF.get(hold, "see that machine")) for p, hold in machine.waiting]
            yield MachineState(said.machine, False, said.when, held)
