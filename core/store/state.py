"""Our own folder for a tree: private, and marked with the format that it is written in."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from notedesk.core.errors import DamagedError, NotedeskError
from notedesk.core.paths import MAX_RECORD_BYTES, read_file
from notedesk.core.settings.host import Host
from notedesk.core.settings.marks import update_mark
from notedesk.core.shapes import has_shape
from notedesk.core.store.files import write_atomic

FORMAT = 1


def check_format(host: Host) -> bool:
    """Whether the folder is marked. Raises if it is marked with a format that we cannot read."""
    marker = read_rebuildable(host.state / "format.json", {"format": int})
    if marker and marker["format"] != FORMAT:
        raise NotedeskError(
            f"{host.state} is in format {marker['format']}; this Notedesk reads {FORMAT}.",
            "Upgrade Notedesk.",
        )
    return marker is not None


def prepare(host: Host) -> Path:
    """The folder, ready to be written to."""
    if not check_format(host):
        host.state.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        host.state.mkdir(mode=0o700, exist_ok=True)
        host.state.chmod(0o700)
        write_json(host.state / "format.json", {"format": FORMAT, "tree": str(host.tree)})
        update_mark(host.state, host.tree)
    return host.state


def areas_seen(host: Host) -> list[str]:
    """Those that have had a first sight. It is noted apart from that, so that its loss shows."""
    marker = read_rebuildable(host.state / "format.json", {"seen": list[str]})
    return marker["seen"] if marker else []


def note_areas_seen(host: Host, areas: Iterable[str]) -> None:
    known = areas_seen(host)
    if new := set(areas).difference(known):
        marker = {"format": FORMAT, "tree": str(host.tree), "seen": sorted({*known, *new})}
        with suppress(OSError):  # a full disk must not stop anyone from reading
            write_json(host.state / "format.json", marker)


def read_json(file: Path, shape: Any) -> Any:
    """None where there is no file. Raises DamagedError unless it has the shape."""
    with suppress(ValueError, RecursionError, NotedeskError):
        content = read_file(file, MAX_RECORD_BYTES)
        if content is None:
            return None
        if has_shape(value := json.loads(content), shape):
            return value
    raise damaged(file)


def damaged(file: Path) -> DamagedError:
    return DamagedError(f"{file} is damaged or unreadable.", "Move it away and try again.", file)


def read_rebuildable(file: Path, shape: Any) -> Any:
    """For a file that its next write makes whole again: a damaged one counts as missing."""
    try:
        return read_json(file, shape)
    except DamagedError:
        return None


def write_json(file: Path, value: object) -> None:
    write_atomic(file, json.dumps(value).encode() + b"\n")
