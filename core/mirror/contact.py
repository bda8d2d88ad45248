"""How the last attempt to reach the mirror went. It is small, so a sync with nothing to do is quick."""

from collections.abc import Sequence
from typing import NamedTuple

from notedesk.core.settings.host import Host
from notedesk.core.store.homebound import contact_file
from notedesk.core.store.state import prepare, read_rebuildable, write_json


class Contact(NamedTuple):
    synced: str = ""  # when a sync last got through
    offline: str = ""  # why the last one did not
    left_out: str = ""  # a sentence about the pages that cannot travel
    followed: str = ""  # the commit of shared that a sync here last followed
    calm: str = ""  # a stamp of both sides, if that sync found nothing to do
    attachments: Sequence[str] = ()  # which that stamp covers
    disputed: Sequence[str] = ()  # for briefs


_LISTS = ("attachments", "disputed")
_SHAPE = {name: list[str] | None if name in _LISTS else str for name in Contact._fields}


def read_contact(host: Host) -> Contact:
    stored = read_rebuildable(contact_file(host), _SHAPE)
    return Contact(**{name: stored[name] for name in _SHAPE if stored and stored.get(name)})


def write_contact(host: Host, contact: Contact) -> None:
    prepare(host)
    write_json(contact_file(host), contact._asdict())
