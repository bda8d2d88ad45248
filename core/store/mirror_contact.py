"""What the parts below the mirror read of the last sync with it."""

from pathlib import Path
from typing import TypedDict

from notedesk.core.base.records import read_rebuildable
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host


class _Contact(TypedDict):
    disputed: list[str]


def contact_file(host: Host) -> Path:
    """It is there from the first sync until the tree leaves the mirror."""
    return host.state / Stored.MIRROR_CONTACT


def disputed(host: Host) -> list[str]:
    """The notes that two machines had in conflict at the last sync."""
    stored = read_rebuildable(contact_file(host), _Contact)
    return stored["disputed"] if stored else []
