"""Which pool this user has joined, and as which reporter. No tree has a say in either."""

import json
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.folder_lock import alone_in
from notedesk.core.base.records import Versioned, damaged, read_json, write_json
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.settings.options import read_toml
from notedesk.core.notes.settings.places import home_of, xdg_folder

FORMAT = 1
REPORTER_ID = lazy(r"[0-9a-f]{16}")


class Reporter(NamedTuple):
    id: str
    # Each pool that may hold its branch, with the time from which lessons go there.
    pools: dict[str, str]


class _ReporterFile(Versioned):
    id: str
    pools: dict[str, str]


def new_reporter() -> Reporter:
    return Reporter(os.urandom(8).hex(), {})


class Membership:
    """The pool's name is a setting, which may be copied to another machine. The reporter is not."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = environment
        self.setting = xdg_folder("CONFIG", environment) / "fixes.toml"
        self.folder = xdg_folder("STATE", environment) / "fixes"

    @property
    def is_on(self) -> bool:
        return os.path.exists(self.setting)

    def pool(self) -> str | None:
        if not self.setting.exists():
            return None
        hint = "Correct it, or start again with `notedesk fixes off`."
        url = read_toml(self.setting, hint).get("pool")
        if not (isinstance(url, str) and url.strip() and url.isprintable()):
            raise NotedeskError(f'{self.setting} has no line `pool = "URL"`.', hint)
        return self.located(url, self.setting.parent)

    def located(self, url: str, folder: Path) -> str:
        """A path means one place, wherever a later command is run from."""
        url = url.strip()
        if url.startswith("~/"):
            return str(home_of(self.environment) / url[2:])
        return url if ":" in url else os.path.abspath(folder / url)

    def reporter(self) -> Reporter:
        """A new one, not yet saved, where there is none."""
        file = self.folder / "reporter.json"
        stored = read_json(file, _ReporterFile)
        if stored is None:
            return new_reporter()
        if stored["format"] != FORMAT:
            raise NotedeskError(f"{file} is in a newer format.", "Upgrade Notedesk.")
        if not REPORTER_ID.fullmatch(stored["id"]):
            raise damaged(file)
        return Reporter(stored["id"], stored["pools"])

    def save(self, reporter: Reporter) -> None:
        fields = {"format": FORMAT, "id": reporter.id, "pools": reporter.pools}
        write_json(self.folder / "reporter.json", fields)

    def lock(self) -> AbstractContextManager[None]:
        """The syncs of several trees share one branch."""
        for folder in (self.folder.parent, self.folder):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return alone_in(self.folder)


def setting_for(url: str) -> bytes:
    return f"pool = {json.dumps(url, ensure_ascii=False)}\n".encode()
