"""Serena, which gives any agent a project's memories through MCP."""

import os
from collections.abc import Iterator
from pathlib import Path

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.given_pattern import matches_given
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import count
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.config import Config, read_config
from notedesk.core.notes.agents.prompt import (
    CHARACTERS,
    Fate,
    Part,
    PartKind,
    down_to,
    held_back,
    names_below,
    read,
)
from notedesk.core.notes.dialects import Dialect

# Every hook looks for memories, and would wait for a YAML parser to be imported.
_LOCATION = lazy(r"""(?m)^project_serena_folder_location: *["']?([^"'#\r\n\0]*+)""")

MEMORIES = Dialect(
    "serena",
    "Serena memories",
    lambda root, paths: (
        root.match(".serena/memories")
        or root.match(".serena/memories/global")
        or (root.name == "memories" and os.path.isfile(root.parent / "project.yml"))
        or (root.match("memories/global") and os.path.isfile(root.parents[1] / "serena_config.yml"))
    ),
    indexes=("memory-index.md", "INDEX.md", "index.md", "README.md"),
    unasked=("unindexed",),  # the agent is given every name
    kept_elsewhere=r"global/.*",
    describes_a_project=True,
    runbooks="",
)


class Serena(Agent):
    name = "serena"
    label = "Serena"
    dialects = (MEMORIES,)
    in_repository = (".serena/memories",)

    def memories(self, account: Account, folder: Path) -> list[Path]:
        return [_project_folder(account, folder) / "memories"]

    def personal_memories(self, account: Account) -> list[Path]:
        return [_own_folder(account) / "memories/global"]

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        own, ours = _own_folder(account), _project_folder(account, folder)
        files = ours / "project.local.yml", ours / "project.yml"
        settings = {file: read_config(file) for file in files}
        key = "ignored_memory_patterns"
        chosen = next((each for each in settings.values() if each.get(key) is not None), Config({}))
        ignored = [*read_config(own / "serena_config.yml").texts(key), *chosen.texts(key)]
        prompts = [
            Part(file, Fate.LOADED, len(text), len(text), "Its `initial_prompt` loads.")
            for file, each in settings.items()
            if (text := each.text("initial_prompt").strip())
        ]
        why = "Its prompt loads where Serena is started with it."
        modes = sorted((*own.glob("modes/*.yml"), *own.glob("contexts/*.yml")))
        return [
            *prompts[:1],
            *_names(ours / "memories", "", ignored),
            *_names(own / "memories/global", "global/", ignored),
            *(held_back(file, CHARACTERS, Fate.ON_DEMAND, why) for file in modes),
        ]


def _own_folder(account: Account) -> Path:
    return account.folder("SERENA_HOME", ".serena")


def _project_folder(account: Account, folder: Path) -> Path:
    """That of the nearest project: where its settings put it, or else in the project."""
    setting = _LOCATION.search(read(_own_folder(account) / "serena_config.yml") or "")
    moved, places = setting[1].strip() if setting else "", down_to(folder, repository_root(folder))
    for place in reversed(places):
        named = moved.replace("$projectDir", str(place)).replace("$projectFolderName", place.name)
        for ours in (*([Path(named)] if os.path.isabs(named) else []), place / ".serena"):
            if os.path.isdir(ours):
                return Path(os.path.normpath(ours))
    return places[0] / ".serena"


def _names(memory: Path, prefix: str, ignored: list[str]) -> Iterator[Part]:
    names = [prefix + note.removesuffix(".md") for note in names_below(memory, ".md")]
    shown = [name for name in names if not any(matches_given(pattern, name) for pattern in ignored)]
    why = f"{count(len(shown), 'note')}. Only their names load, so a name must say enough."
    if hidden := len(names) - len(shown):
        why += f" `ignored_memory_patterns` hides {hidden} more."
    if names:
        size = sum(map(len, shown))
        yield Part(
            memory, Fate.LISTED if shown else Fate.SKIPPED, size, size, why, kind=PartKind.MEMORY
        )


AGENT = Serena()
