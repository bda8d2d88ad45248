"""Every place that matters for one tree."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from notedesk.core.base.cache import Cache
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.paths import identity, is_inside, tilde
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.agents import BY_NAME, recognise
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.dialects import INSTRUCTIONS, Dialect
from notedesk.core.notes.settings.maintainer import Maintainer, is_maintained, load_maintainer
from notedesk.core.notes.settings.moves import follow_tree, state_name
from notedesk.core.notes.settings.options import Settings, load_settings
from notedesk.core.notes.settings.places import TREE_FILE, Fallback, find_tree, home_of, xdg_folder

if TYPE_CHECKING:  # finding them is for neither a hook nor the first frame
    from notedesk.core.notes.instructions import Instruction

INSTRUCTION_TREES = (
    "instructions"  # among state folders; a project's root may be a tree of notes too
)


@dataclass(frozen=True)
class Host:
    tree: Path
    settings: Settings
    maintainer: Maintainer
    environment: Mapping[str, str]
    project: Path | None = None  # the root of the project that it was opened with
    # By name, for the tree of a project's instruction files, or of the person's own.
    instructions: "Mapping[str, Instruction] | None" = None
    is_loaded: bool = True  # false for a memory that its project's agent passes over

    @property
    def holds_instructions(self) -> bool:
        return self.instructions is not None

    @property
    def is_personal(self) -> bool:
        """Whether these are the instructions that every project loads."""
        return self.holds_instructions and self.tree == self.account.home

    @cached_property
    def is_codex(self) -> bool:
        """Whether this is the tree that the Mind Maintainer looks after."""
        is_there = os.path.realpath(self.tree) == os.path.realpath(self.maintainer.tree)
        return is_there and not self.holds_instructions

    @property
    def chosen_dialect(self) -> Dialect | None:
        if self.holds_instructions:
            return INSTRUCTIONS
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
        return self._folder("STATE") / state_name(self.tree)

    @cached_property
    def cache(self) -> Cache:
        return Cache(self._folder("CACHE") / self.state.name)

    @cached_property
    def history_cache(self) -> Cache:
        """For what git says of a repository, which a project's trees would each ask again."""
        if self.project is None:
            return self.cache
        caches = xdg_folder("CACHE", self.environment) / INSTRUCTION_TREES
        return Cache(caches / state_name(self.project))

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
        if self.holds_instructions:
            return self.state / Settings.values_file  # they have none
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

    def file(self, name: str) -> Path:
        return self.home / name[2:] if name.startswith("~/") else self.tree / name

    def spelled(self, file: Path) -> str:
        """From the project, or else from home."""
        root, home = self.project, home_of(self.environment)
        is_near = root and root != home and file.is_relative_to(root)
        return os.path.relpath(file, root) if is_near else tilde(file, home)

    def name_in_project(self, name: str) -> str:
        return self.spelled(Path(os.path.normpath(self.file(name))))

    def contains(self, file: Path) -> bool:
        """Whether a file, with its symlinks followed, is somewhere the person keeps notes."""
        folders = (self.tree, *map(self.expand, self.settings.linked_folders))
        return any(is_inside(file, folder) for folder in folders)

    def has_older_settings(self) -> bool:
        """Whether their files have changed since they were read."""
        try:
            is_own = not self.holds_instructions
            return is_own and load_settings(self.tree, self.environment) != self.settings
        except NotedeskError:
            return True

    def _ledger_setting(self) -> str:
        """As it is now. A workbench that kept an older one would record where nobody reads."""
        if self.holds_instructions:
            return ""
        try:
            status = os.stat(self.tree / TREE_FILE)
            version = status.st_ino, status.st_size, status.st_mtime_ns
        except OSError:
            version = 0, 0, 0
        if version not in self._ledger_settings:
            try:
                self._ledger_settings[version] = load_settings(self.tree, self.environment).ledger
            except NotedeskError:  # the next start says what is wrong with the file
                return self.settings.ledger
        return self._ledger_settings[version]

    @cached_property
    def _ledger_settings(self) -> dict[tuple[int, int, int], str]:
        return {}

    def _folder(self, kind: str) -> Path:
        folder = xdg_folder(kind, self.environment)
        return folder / INSTRUCTION_TREES if self.holds_instructions else folder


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
    settings = load_settings(root, environment)
    follow_tree(xdg_folder("STATE", environment), xdg_folder("CACHE", environment), root)
    return Host(root, settings, maintainer, environment)


def open_instructions(project: Path, environment: Mapping[str, str], settings: Settings) -> Host:
    """The host for a project's instruction files, or at home the person's own. None is listed yet."""
    kinds = (xdg_folder(kind, environment) / INSTRUCTION_TREES for kind in ("STATE", "CACHE"))
    follow_tree(next(kinds), next(kinds), project)
    own = replace(settings, shared="", skills="", agents_file="", ignore=())
    return Host(
        project, own, load_maintainer(home_of(environment), environment), environment, project, {}
    )


def leads_outside(path: str) -> NotedeskError:
    """For a file that its host does not contain."""
    return NotedeskError(
        f"{path} leads outside the tree through a symlink.",
        "If that is meant, name the folder in the `linked_folders` setting.",
    )
