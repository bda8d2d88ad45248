"""The choices in an unfinished merge. They are saved as they are made, by the merge's id."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypedDict

from notedesk.core.base.records import read_json, write_json
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.state import prepare
from notedesk.core.text.merge.draft import Pick


class _DraftFile(TypedDict):
    picks: dict[str, Pick]


def saved_picks(host: Host, merge_id: str) -> dict[str, Pick]:
    stored = read_json(_file(host, merge_id), _DraftFile)
    return stored["picks"] if stored else {}


def drafted(host: Host) -> set[str]:
    """The ids of the merges that are half done."""
    return {file.stem for file in host.state.glob(f"{Stored.DRAFTS}/*.json")}


def save_picks(host: Host, merge_id: str, path: str, picks: Mapping[str, Pick]) -> None:
    if picks:
        prepare(host)
        write_json(_file(host, merge_id), {"path": path, "picks": picks})
    else:
        discard_picks(host, merge_id)


def discard_picks(host: Host, merge_id: str) -> None:
    _file(host, merge_id).unlink(missing_ok=True)


def _file(host: Host, merge_id: str) -> Path:
    return host.state / Stored.DRAFTS / f"{merge_id}.json"
