"""How the last attempt to reach the mirror went. It is small, so a sync with nothing to do is quick."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from notedesk.core.base.records import read_rebuildable, write_json
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.mirror_contact import contact_file
from notedesk.core.store.state import prepare


@dataclass(frozen=True)
class Contact:
    synced: str = ""  # when a sync last got through
    offline: str = ""  # why the last one did not
    left_out: str = ""  # a sentence about the pages that cannot travel
    followed: str = ""  # the commit of shared that a sync here last followed
    calm: str = ""  # a stamp of both sides, if that sync found nothing to do
    attachments: Sequence[str] = ()  # which that stamp covers
    disputed: Sequence[str] = ()  # for briefs


def read_contact(host: Host) -> Contact:
    return read_rebuildable(contact_file(host), Contact) or Contact()


def write_contact(host: Host, contact: Contact) -> None:
    prepare(host)
    write_json(contact_file(host), asdict(contact))
