"""Codex's settings for one folder: yours, under those of each trusted folder down to it."""

import os
from pathlib import Path

from notedesk.core.base.git.repository import main_checkout, repository_root
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.config import Config, read_config
from notedesk.core.notes.agents.prompt import down_to


def own_folder(account: Account) -> Path:
    return account.folder("CODEX_HOME", ".codex")


class Configuration:
    def __init__(self, account: Account, folder: Path) -> None:
        self.home, self.own = account.home, own_folder(account)
        self.personal = read_config(self.own / "config.toml")
        self.places = down_to(folder, self._project_root(folder))
        checkout = repository_root(folder) if self.personal.get("projects") else None
        main = checkout and main_checkout(checkout)
        self.is_untrusted = self._trust(folder, main) == "untrusted"
        trusted = (p for p in self.places if self._trust(p, self.places[0], main) == "trusted")
        self._layers = [self.personal, *(read_config(p / ".codex/config.toml") for p in trusted)]

    def deciding(self, *keys: str) -> Config:
        """The nearest file that has this setting."""
        return next((c for c in self._layers[::-1] if c.get(*keys) is not None), self.personal)

    def get(self, *keys: str) -> object:
        return self.deciding(*keys).get(*keys)

    def _project_root(self, folder: Path) -> Path | None:
        key = "project_root_markers"
        markers = [".git"] if self.personal.get(key) is None else self.personal.texts(key)
        places = (folder, *folder.parents)
        return next((p for p in places if any(os.path.exists(p / name) for name in markers)), None)

    def _trust(self, *places: Path | None) -> str:
        """That of the first which has any."""
        levels = (self.personal.text("projects", str(p), "trust_level") for p in places if p)
        return next(filter(None, levels), "")
