"""Hermes Agent."""

from collections.abc import Iterator
from pathlib import Path

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.strings import count
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.config import Config, read_config
from notedesk.core.notes.agents.prompt import (
    CHARACTERS,
    Fate,
    LoadFault,
    Part,
    down_to,
    files_below,
    held_back,
    present,
    read,
    whole,
    without_middle,
)
from notedesk.core.notes.dialects import NO_NOTE, Dialect

CONTEXT_CHARACTERS = 20_000  # the least; it grows with the model's window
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
        return [own / "memories", *sorted(own.glob("profiles/*/memories"))]

    def start_folder(self, tree: Path) -> Path:
        return tree.parent

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        here = folder / "memories"
        memory = here if _is_memory(here) else self.personal_memories(account)[0]
        if not memory.is_dir():
            return []
        config = read_config(memory.parent / "config.yaml")
        why = f"Hermes loads only {' and '.join(_STORES)}."
        others = (file for file in files_below(memory, ".md") if file.name not in _STORES)
        return [
            *(_context(file, config) for file in present(memory.parent / "SOUL.md")),
            *(_store(file, config) for file in present(*map(memory.joinpath, _STORES))),
            *(held_back(file, CHARACTERS, Fate.SKIPPED, why) for file in others),
            *_project_files(folder, config),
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


def _context(file: Path, config: Config) -> Part:
    limit = config.number("context_file_max_chars", default=0)
    part = without_middle(file, CHARACTERS, limit or CONTEXT_CHARACTERS, "Hermes")
    if limit or not part.fault:
        return part
    return part._replace(fault=None, why=f"{part.why} A model with a large window gets more.")


def _project_files(folder: Path, config: Config) -> Iterator[Part]:
    """Only the first kind that is there loads."""
    places = down_to(folder, repository_root(folder))
    own = present(*(p / name for p in reversed(places) for name in (".hermes.md", "HERMES.md")))
    chain = [f for p in places for f in present(p / "AGENTS.override.md", p / "AGENTS.md")[:1]]
    cursor = [*present(folder / ".cursorrules"), *sorted(folder.glob(".cursor/rules/*.mdc"))]
    kinds = list(filter(None, (own[:1], chain, present(folder / "CLAUDE.md"), cursor)))
    yield from (_context(file, config) for kind in kinds[:1] for file in kind)
    for file in (file for kind in kinds[1:] for file in kind):
        why = f"Hermes loads one kind of project file, and {kinds[0][0].name} comes first."
        yield held_back(file, CHARACTERS, Fate.SKIPPED, why)


AGENT = Hermes()
