"""Every place that matters for one tree."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from notedesk.core.base.cache import Cache
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.paths import identity, is_inside
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.agents import BY_NAME, recognise
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.dialects import Dialect
from notedesk.core.notes.settings.maintainer import Maintainer, is_maintained, load_maintainer
from notedesk.core.notes.settings.moves import follow_tree, state_name
from notedesk.core.notes.settings.options import TREE_FILE, Settings, load_settings
from notedesk.core.notes.settings.places import Fallback, find_tree, home_of, xdg_folder


@dataclass(frozen=True)
class Host:
    tree: Path
    settings: Settings
    maintainer: Maintainer
    environment: Mapping[str, str]

    @cached_property
    def is_codex(self) -> bool:
        """Whether this is the tree that the Mind Maintainer looks after."""
        return os.path.realpath(self.tree) == os.path.realpath(self.maintainer.tree)

    @property
    def chosen_dialect(self) -> Dialect | None:
        return BY_NAME.get(self.settings.dialect or ("codex" if self.is_codex else ""))

    @cached_property
    def layout(self) -> Dialect:
        """The dialect, as far as it can be told before the tree is read."""
        return self.chosen_dialect or recognise(self.tree, ())

    @property
    def home(self) -> Path:
        return self.maintainer.home if self.is_codex else home_of(self.environment)

    @property
    def account(self) -> Account:
        """The maintainer's own settings may be all that says where Codex lives."""
        codex = {"CODEX_HOME": str(self.maintainer.skills.parent)}
        return Account(home_of(self.environment), {**self.environment, **codex})

    @cached_property
    def state(self) -> Path:
        return xdg_folder("STATE", self.environment) / state_name(self.tree)

    @cached_property
    def cache(self) -> Cache:
        return Cache(xdg_folder("CACHE", self.environment) / self.state.name)

    @property
    def runs(self) -> Path:
        """Holds the ledger, the run lock, the logs and the clones, in the maintainer's layout."""
        return self.maintainer.state if self.is_codex else self.state / Stored.RUNS

    @property
    def clones(self) -> Path:
        return Path(self.maintainer_setting("CACHE_DIR") or self.runs / "cache")

    @property
    def ledger(self) -> Path:
        if setting := self._ledger_setting():
            return self.tree / self.expand(setting)
        return self.runs / "reconciliation-ledger.jsonl"

    @property
    def agents_file(self) -> Path:
        if self.settings.agents_file:
            return self.tree / self.expand(self.settings.agents_file)
        if self.tree.parts[-2:] == ("docs", "agent-memory"):
            return self.tree.parent.parent / "AGENTS.md"
        # A tree that is a repository by itself is nobody's project, and no agent starts there.
        project = None if self.is_codex else repository_root(self.tree.parent)
        return (
            project if project and not self.home.is_relative_to(project) else self.home
        ) / "AGENTS.md"

    @cached_property
    def values_file(self) -> Path:
        return self.values_file_for(self.settings.values_file)

    def values_file_for(self, setting: str) -> Path:
        if setting == Settings.values_file and not os.path.exists(self.tree / setting):
            setting = self.layout.values_file or setting
        file, beside = (
            Path(os.path.normpath(folder / self.expand(setting)))
            for folder in (self.tree, self.tree.parent)
        )
        in_brain = self.tree.name == "brain"
        return beside if in_brain and os.path.exists(beside) and not os.path.exists(file) else file

    def is_values_file(self, file: Path) -> bool:
        """The one answer to that question, however the path is spelled or linked."""
        return identity(file) == identity(self.values_file)

    @property
    def skills(self) -> Path:
        return self.tree.parent / "skills" if self.tree.name == "brain" else self.maintainer.skills

    def maintainer_setting(self, name: str) -> str | None:
        """Its places and sources describe its own tree, and no other."""
        return self.maintainer.get(name) if self.is_codex else None

    def expand(self, path: str) -> Path:
        return home_of(self.environment) / path[2:] if path.startswith("~/") else Path(path)

    def contains(self, file: Path) -> bool:
        """Whether a file, with its symlinks followed, is somewhere the person keeps notes."""
        folders = (self.tree, *map(self.expand, self.settings.linked_folders))
        return any(is_inside(file, folder) for folder in folders)

    def has_older_settings(self) -> bool:
        """Whether their files have changed since they were read."""
        try:
            return _settings(self.tree, self.environment) != self.settings
        except NotedeskError:
            return True

    def _ledger_setting(self) -> str:
        """As it is now. A workbench that kept an older one would record where nobody reads."""
        try:
            status = os.stat(self.tree / TREE_FILE)
            version = status.st_ino, status.st_size, status.st_mtime_ns
        except OSError:
            version = 0, 0, 0
        if version not in self._ledger_settings:
            try:
                self._ledger_settings[version] = _settings(self.tree, self.environment).ledger
            except NotedeskError:  # the next start says what is wrong with the file
                return self.settings.ledger
        return self._ledger_settings[version]

    @cached_property
    def _ledger_settings(self) -> dict[tuple[int, int, int], str]:
        return {}


def open_host(
    tree: Path | None,
    environment: Mapping[str, str],
    folder: Path,
    *,
    creating: bool = False,
    fallback: Fallback = Fallback.NONE,
) -> Host:
    """The host for `tree`, or for the tree that someone standing in `folder` would mean."""
    maintainer = load_maintainer(home_of(environment), environment)
    named = tree or environment.get("NOTEDESK_TREE")
    root = (
        Path(os.path.abspath(folder / named))
        if named
        else find_tree(folder, environment, maintainer, fallback)
    )
    if root.resolve() != maintainer.tree.resolve() and is_maintained(root):
        # Another account's tree, or the demo's: its maintainer is the one beside it.
        maintainer = load_maintainer(root.parent, {})
    if not root.is_dir() and (root.exists() or not (creating or root == maintainer.tree)):
        raise UsageError(f"{root} is not a folder.", "Name the folder that holds the notes.")
    settings = _settings(root, environment)
    follow_tree(xdg_folder("STATE", environment), xdg_folder("CACHE", environment), root)
    return Host(root, settings, maintainer, environment)


def _settings(tree: Path, environment: Mapping[str, str]) -> Settings:
    return load_settings(tree, xdg_folder("CONFIG", environment) / "config.toml", environment)
