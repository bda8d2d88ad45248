"""Hermes Agent."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.strings import count
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.config import Config, read_config
from notedesk.core.notes.agents.nested import folders_with
from notedesk.core.notes.agents.offers import Offer, first_of_each_name, header_of, skills_below
from notedesk.core.notes.agents.prompt import (
    CHARACTERS,
    Fate,
    LoadFault,
    Part,
    PartKind,
    down_to,
    files_below,
    held_back,
    listed,
    of_kind,
    present,
    read,
    whole,
    without_middle,
)
from notedesk.core.notes.dialects import NO_NOTE, Dialect

CONTEXT_CHARACTERS = 20_000  # the least; it grows with the model's window
NESTED_CHARACTERS = 32_000
_DESCRIPTION_CHARACTERS = 60
_OWN_FILES = (".hermes.md", "HERMES.md")
_AGENTS_FILES = ("AGENTS.override.md", "AGENTS.md", "agents.md")
_CLAUDE_FILES = ("CLAUDE.md", "claude.md")
_NESTED_FILES = (*_OWN_FILES, *_AGENTS_FILES, *_CLAUDE_FILES, ".cursorrules")
_DIVIDER = "\n§\n"
# Each file, with the settings for whether it loads and how much it holds, and the usual limit.
_STORES = {
    "MEMORY.md": ("memory_enabled", "memory_char_limit", 2200),
    "USER.md": ("user_profile_enabled", "user_char_limit", 1375),
}


def _is_memory(folder: Path) -> bool:
    if folder.name != "memories":
        return False
    is_divided = any(_DIVIDER in (read(folder / name) or "") for name in _STORES)
    return (
        ".hermes" in folder.parts or is_divided or len(present(*map(folder.joinpath, _STORES))) == 2
    )


MEMORIES = Dialect(
    "hermes",
    "Hermes memories",
    lambda root, paths: _is_memory(root),
    companions=("../SOUL.md",),
    values_file="../SOUL.md",
    state_pages=NO_NOTE,
    unasked=("promotable", "empty-note"),
    runbooks="",
    loads_only=tuple(_STORES),
)


class Hermes(Agent):
    name = "hermes"
    label = "Hermes"
    dialects = (MEMORIES,)
    takes_lessons = False

    def memories(self, account: Account, folder: Path) -> list[Path]:
        """Its home is often kept as a repository."""
        return list(filter(_is_memory, [(repository_root(folder) or folder) / "memories"]))

    def personal_memories(self, account: Account) -> list[Path]:
        own = account.folder("HERMES_HOME", ".hermes")
        profiles = sorted(own.glob("profiles/*/memories"))
        active = (read(own / "active_profile") or "").strip()
        memories = [own / "memories", *profiles]
        return sorted(memories, key=lambda memory: memory.parent.name != active)

    def works_in(self, account: Account, folder: Path) -> bool:
        signs = (folder / name for name in (".hermes", *_OWN_FILES))
        is_home = folder == account.home or _is_memory(folder / "memories")
        return is_home or any(map(os.path.exists, signs))

    def reviewed_with_memory(self, account: Account, file: Path) -> bool:
        memory = file.parent / "memories"
        return file.name == "SOUL.md" and memory.is_dir() and _is_memory(memory)

    def start_folder(self, tree: Path) -> Path:
        return tree.parent

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        here = folder / "memories"
        memory = here if _is_memory(here) else self.personal_memories(account)[0]
        places = down_to(folder, repository_root(folder))
        own = _first_with_text(*(p / name for p in reversed(places) for name in _OWN_FILES))
        if not (own or memory.parent.is_dir() or (places[0] / ".hermes").is_dir()):
            return []
        config = read_config(memory.parent / "config.yaml")
        why = f"Hermes loads only {' and '.join(_STORES)}."
        stores = present(*map(memory.joinpath, _STORES))
        others = [
            held_back(file, CHARACTERS, Fate.SKIPPED, why)
            for file in files_below(memory, ".md")
            if file not in stores
        ]
        return [
            *_together(present(memory.parent / "SOUL.md"), config),
            *of_kind(PartKind.MEMORY, [*(_store(file, config) for file in stores), *others]),
            *_project_files(own, places, config),
            *_nested(folders_with(folder, account, _NESTED_FILES)),
            *first_of_each_name(PartKind.SKILL, _skills(account, memory.parent, places[0], config)),
        ]


def _store(file: Path, config: Config) -> Part:
    switch, setting, usual = _STORES[file.name]
    if config.get("memory", switch) is False:
        return held_back(file, CHARACTERS, Fate.SKIPPED, f"`{switch}` is false.")
    entries = dict.fromkeys(filter(None, map(str.strip, (read(file) or "").split(_DIVIDER))))
    limit = config.number("memory", setting, default=usual)
    part = whole(file, CHARACTERS, text=_DIVIDER.join(entries))
    held = f"It holds {count(len(entries), 'entry', 'entries')}, in {part.size:,} of {limit:,} characters"
    if part.size <= limit:
        return part._replace(why=part.why or f"{held}.")
    why = f"{held}, so Hermes can save nothing more. Shorten it, or raise `{setting}`."
    return part._replace(why=why, fault=LoadFault.OVER_BUDGET)


def limit_of(store: Path) -> int:
    _, setting, usual = _STORES[store.name]
    return read_config(store.parents[1] / "config.yaml").number("memory", setting, default=usual)


def _first_with_text(*files: Path) -> list[Path]:
    return [file for file in files if (read(file) or "").strip()][:1]


def _together(files: list[Path], config: Config) -> Iterator[Part]:
    chosen = config.number("context_file_max_chars", default=0)
    limit = chosen or CONTEXT_CHARACTERS
    for part in without_middle(files, CHARACTERS, limit, "Hermes", (limit * 7 // 10, limit // 5)):
        why = f"{part.why} A model with a large window gets more."
        yield part._replace(fault=None, why=why) if part.fault and not chosen else part


def _project_files(own: list[Path], places: list[Path], config: Config) -> Iterator[Part]:
    """Only the first kind that is there loads."""
    folder = places[-1]
    chain = [file for p in places for file in _first_with_text(*map(p.joinpath, _AGENTS_FILES))]
    claude = _first_with_text(*map(folder.joinpath, _CLAUDE_FILES))
    cursor = [*present(folder / ".cursorrules"), *sorted(folder.glob(".cursor/rules/*.mdc"))]
    kinds = list(filter(None, (own, chain, claude, cursor)))
    for part in _together(kinds[0] if kinds else [], config):
        if part.file in chain and part.file != folder / "AGENTS.md" and not part.why:
            part = part._replace(why="Hermes 0.19 and older read only this folder's AGENTS.md.")
        yield part
    for file in (file for kind in kinds[1:] for file in kind):
        why = f"Hermes loads one kind of project file, and {kinds[0][0].name} comes first."
        yield held_back(file, CHARACTERS, Fate.SKIPPED, why)


def _nested(places: list[Path]) -> Iterator[Part]:
    why = (
        f"Up to {NESTED_CHARACTERS:,} characters load once Hermes works in its folder; "
        "in 0.19 and older, 8,000."
    )
    for place in places:
        for file in _first_with_text(*map(place.joinpath, _NESTED_FILES)):
            yield held_back(file, CHARACTERS, Fate.ON_DEMAND, why)


def _skills(account: Account, own: Path, project: Path, config: Config) -> Iterator[Offer]:
    """The one that wins comes first."""
    trusted = map(account.expand, config.texts("skills", "trusted_project_dirs"))
    ours = [project / ".hermes/skills"] if project / ".hermes" != own else []
    if os.path.realpath(project) in map(os.path.realpath, trusted):
        ours.append(project / ".agents/skills")
    else:
        why = "Hermes reads a project's skills only after `hermes skills trust`."
        yield from (("", held_back(f, CHARACTERS, Fate.SKIPPED, why)) for f in skills_below(*ours))
        ours = []
    added = (own / account.expand(each) for each in config.texts("skills", "external_dirs"))
    for file in skills_below(*ours, own / "skills", *added):
        header = header_of(file)
        name = header.text("name") or file.parent.name
        systems = header.values.get("platforms")
        if name in config.texts("skills", "disabled"):
            yield name, held_back(file, CHARACTERS, Fate.SKIPPED, "config.yaml turns it off.")
        elif systems and sys.platform.replace("darwin", "macos") not in systems:
            yield name, held_back(file, CHARACTERS, Fate.SKIPPED, "Its `platforms` are others.")
        else:
            yield (
                name,
                listed(file, CHARACTERS, header.text("description")[:_DESCRIPTION_CHARACTERS]),
            )


AGENT = Hermes()
