"""Our own folder for a tree: private, and marked with the format that it is written in."""

import json
from pathlib import Path
from typing import Any

from notedesk.core.errors import NotedeskError
from notedesk.core.settings.host import Host
from notedesk.core.store.files import write_atomic

FORMAT = 1


def check_format(host: Host) -> None:
    marker = read_json(host.state / "format.json")
    if isinstance(marker, dict) and marker.get("format") != FORMAT:
        raise NotedeskError(
            f"{host.state} is in format {marker.get('format')}; this Notedesk reads {FORMAT}.",
            "Upgrade Notedesk.",
        )


def prepare(host: Host) -> Path:
    """The folder, ready to be written to."""
    check_format(host)
    if not (host.state / "format.json").exists():
        host.state.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        host.state.mkdir(mode=0o700, exist_ok=True)
        host.state.chmod(0o700)
        write_json(host.state / "format.json", {"format": FORMAT, "tree": str(host.tree)})
    return host.state


def read_json(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, RecursionError):
        raise NotedeskError(f"{file} is damaged.", "Move it away and try again.") from None


def write_json(file: Path, value: object) -> None:
    write_atomic(file, json.dumps(value).encode() + b"\n")
