"""How the last attempt to reach the mirror went. It is small, so a sync with nothing to do is quick."""

from typing import NamedTuple

from notedesk.core.mirror.settings import contact_file
from notedesk.core.settings.host import Host
from notedesk.core.store.state import prepare, read_rebuildable, write_json


class Contact(NamedTuple):
    synced: str = ""  # when a sync last got through
    offline: str = ""  # why the last one did not
    left_out: str = ""  # a sentence about the pages that cannot travel
    followed: str = ""  # the commit of shared that a sync here last followed
    calm: str = ""  # a stamp of both sides, if that sync found nothing to do


def read_contact(host: Host) -> Contact:
    stored = read_rebuildable(contact_file(host), dict.fromkeys(Contact._fields, str))
    return Contact(*(stored[name] for name in Contact._fields)) if stored else Contact()


def write_contact(host: Host, contact: Contact) -> None:
    prepare(host)
    write_json(contact_file(host), contact._asdict())
