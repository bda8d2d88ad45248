"""The choices in an unfinished merge. They are saved as they are made, by the merge's id."""

from collections.abc import Mapping
from pathlib import Path

from notedesk.core.merge.draft import Origin, Pick
from notedesk.core.settings.host import Host
from notedesk.core.store.state import damaged, prepare, read_json, write_json


def saved_picks(host: Host, merge_id: str) -> dict[str, Pick]:
    file = _file(host, merge_id)
    stored = read_json(file, {"picks": dict[str, tuple[str, str]]}) or {"picks": {}}
    try:
        return {key: Pick(Origin(origin), text) for key, (origin, text) in stored["picks"].items()}
    except ValueError:
        raise damaged(file) from None


def drafted(host: Host) -> set[str]:
    """The ids of the merges that are half done."""
    return {file.stem for file in host.state.glob("drafts/*.json")}


def save_picks(host: Host, merge_id: str, path: str, picks: Mapping[str, Pick]) -> None:
    if picks:
        prepare(host)
        write_json(_file(host, merge_id), {"path": path, "picks": picks})
    else:
        discard_picks(host, merge_id)


def discard_picks(host: Host, merge_id: str) -> None:
    _file(host, merge_id).unlink(missing_ok=True)


def _file(host: Host, merge_id: str) -> Path:
    return host.state / "drafts" / f"{merge_id}.json"
