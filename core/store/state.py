"""Our own folder for a tree: private, and marked with the format that it is written in."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.records import read_untyped, write_json
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.marks import update_mark

FORMAT = 2


def check_format(host: Host) -> bool:
    """Whether the folder is marked with our format. Raises if that is one that we cannot read."""
    match read_untyped(host.state / Stored.FORMAT):
        case {"format": int(found)} if found > FORMAT:
            raise NotedeskError(
                f"{host.state} is in format {found}; this Notedesk reads {FORMAT}.",
                "Upgrade Notedesk.",
            )
        case {"format": int(found)}:
            return found == FORMAT
    return False


def prepare(host: Host) -> Path:
    """The folder, ready to be written to. From here on, an older Notedesk refuses it."""
    if not check_format(host):
        host.state.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        host.state.mkdir(mode=0o700, exist_ok=True)
        host.state.chmod(0o700)
        _mark(host, areas_seen(host))
        update_mark(host.state, host.tree)
    return host.state


def areas_seen(host: Host) -> list[str]:
    """Those that have had a first sight. It is noted apart from that, so that its loss shows."""
    match read_untyped(host.state / Stored.FORMAT):
        case {"seen": list(seen)}:
            return list(map(str, seen))
    return []


def note_areas_seen(host: Host, areas: Iterable[str]) -> None:
    known = areas_seen(host)
    if new := set(areas).difference(known):
        with suppress(OSError):  # a full disk must not stop anyone from reading
            prepare(host)
            _mark(host, {*known, *new})


def _mark(host: Host, seen: Iterable[str]) -> None:
    marker = {"format": FORMAT, "tree": str(host.tree), "seen": sorted(seen)}
    write_json(host.state / Stored.FORMAT, marker)
