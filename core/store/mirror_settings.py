"""Which mirror a tree has joined. Only a file in the user's own config folder can say."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.run import without_credentials
from notedesk.core.base.hashing import short_id
from notedesk.core.base.paths import read_file
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.options import read_toml
from notedesk.core.notes.settings.places import xdg_folder
from notedesk.core.store import journal
from notedesk.core.store.mirror_contact import contact_file


class Mirror(NamedTuple):
    url: str
    name: str  # by which the tree is known on every machine
    key: str = ""  # the path of an age identity

    @property
    def shown_url(self) -> str:
        return without_credentials(self.url)

    def to_toml(self) -> bytes:
        values = ((name, value) for name, value in self._asdict().items() if value)
        return "".join(f"{n} = {json.dumps(v, ensure_ascii=False)}\n" for n, v in values).encode()


def settings_file(host: Host) -> Path:
    return xdg_folder("CONFIG", host.environment) / "mirrors" / f"{host.state.name}.toml"


def store_folder(host: Host) -> Path:
    return host.state / Stored.MIRROR_STORE


def is_mirrored(host: Host) -> bool:
    """Or was, until it moved away from its settings."""
    return os.path.lexists(settings_file(host)) or _has_lost_its_settings(host)


def _has_lost_its_settings(host: Host) -> bool:
    """Other than by undoing the join."""
    if not contact_file(host).exists():
        return False
    own = str(settings_file(host))
    steps = [step for entry in journal.entries(host) for step in entry.steps if step.file == own]
    return not steps or steps[-1].after is not None


def mirror_of(host: Host) -> Mirror:
    file = settings_file(host)
    if read_file(file) is not None:
        return read_mirror(file)
    if _has_lost_its_settings(host):
        raise NotedeskError(
            "This tree is no longer mirrored: it has moved, or its mirror's settings are gone.",
            "`notedesk mirror add URL` joins it again, and `notedesk mirror remove` forgets it.",
        )
    raise NotedeskError("This tree has no mirror.", "Join one with `notedesk mirror add URL`.")


def read_mirror(file: Path) -> Mirror:
    table = read_toml(file)
    are_texts = all(isinstance(value, str) and "\0" not in value for value in table.values())
    if not (
        are_texts and table.keys() <= {*Mirror._fields} and table.get("url") and table.get("name")
    ):
        raise NotedeskError(
            f"{file} must hold a `url`, a `name` and at most a `key`, each a string.",
            "Correct it, or run `notedesk mirror remove` and add the mirror again.",
        )
    return Mirror(**table)


def machine_name(host: Host) -> str:
    return host.settings.machine_name or os.uname().nodename.partition(".")[0]


def machine_id(host: Host, record_id: str) -> str:
    """Two machines may share a name, and a cloned one has the other's record."""
    return short_id(record_id, machine_name(host))
