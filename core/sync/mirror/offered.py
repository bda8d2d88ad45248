"""The conflicts that wait on other machines, as this machine can settle them."""

from collections.abc import Iterator
from contextlib import suppress

from notedesk.core.base.errors import NotedeskError
from notedesk.core.store.mirror_settings import machine_id
from notedesk.core.sync.mirror.files import Files
from notedesk.core.sync.mirror.machines import OfferAnswer
from notedesk.core.sync.mirror.record import Hold, Waiting
from notedesk.core.sync.mirror.remote import Origin
from notedesk.core.text.merge.difference import Difference


def offered_conflicts(files: Files, own: list[Waiting]) -> Iterator[Waiting]:
    """A note has one at a time, and first this machine's own."""
    record, own_id = files.record, machine_id(files.host, files.record.id)
    busy = {path for waiting in own for path in waiting.difference.paths}
    machines = {id_: machine for id_, machine in record.machines.items() if id_ != own_id}
    for id_, answer, _ in record.answers:
        if id_ in machines:
            machines[id_] = machines[id_].answered(answer)
    for id_, machine in machines.items():
        for offer, base in machine.open_offers():
            paths = {side.path for side in offer[:3] if side}
            if busy.isdisjoint(paths) and all(map(files.may_hold, paths)):
                busy |= paths
                with suppress(NotedeskError):
                    origin = Origin.told(machine.name, offer.modified or machine.synced)
                    difference = Difference(base, files.version(offer.path), offer.text)
                    # Where the note is no longer as the offer found it, its machine must look again.
                    is_back = offer.base and offer.base.path in record.base
                    if difference.local if offer.against else not (difference.local or is_back):
                        why = f"it conflicts with the text on {origin.machine}"
                        answering = id_, OfferAnswer(offer.base, offer.text)
                        yield Waiting(difference, Hold.CONFLICT, why, origin, answering)
