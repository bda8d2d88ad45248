"""The files that steer the agents in a project: all that one can load there, less its memory."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import GitError, git_text
from notedesk.core.base.paths import RealPaths
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.prompt import Fate, Part, PartKind, PlaceInFile, files_below

_FOLDERS_SEARCHED = 2000  # of a project that has no git to list its files
WHEN = {
    Fate.LOADED: "always loaded",
    Fate.CUT: "always loaded",
    Fate.LISTED: "on demand",
    Fate.ON_DEMAND: "on demand",
    Fate.SKIPPED: "not loaded",
}


class Instruction(NamedTuple):
    file: Path
    uses: list[tuple[Agent, Part]]  # what each agent makes of it

    @property
    def part(self) -> Part:
        """Of the agent that loads it soonest."""
        return min((part for _, part in self.uses), key=lambda part: list(Fate).index(part.fate))

    @property
    def when(self) -> str:
        return WHEN[self.part.fate]

    @property
    def is_always_loaded(self) -> bool:
        return self.when == WHEN[Fate.LOADED]

    @property
    def imported_at(self) -> PlaceInFile | None:
        """Where nothing but an import brings it in."""
        places = [part.named_at for _, part in self.uses]
        return places[0] if all(places) else None

    @property
    def agents(self) -> list[str]:
        """Those that load it then."""
        labels = (agent.label for agent, part in self.uses if WHEN[part.fate] == self.when)
        return list(dict.fromkeys(labels))

    @property
    def readers(self) -> str:
        """For a narrow column."""
        first, *others = self.agents
        return f"{first} +{len(others)}" if others else first

    @property
    def in_words(self) -> str:
        who = " and ".join(self.agents)
        if self.is_always_loaded:
            return f"{who} {'load' if self.agents[1:] else 'loads'} it in every session."
        return f"For {who}. {self.part.why}"


def all_parts(account: Account, folder: Path, agents: Iterable[Agent]) -> dict[Agent, list[Part]]:
    """Each agent's prompt when started in `folder`, and then what it may find further down."""
    below, found = [] if account.home.is_relative_to(folder) else markdown_below(folder), {}
    account = account._replace(listings={})
    for agent in agents:
        parts = agent.prompt(account, folder)
        known = {part.file for part in parts}
        found[agent] = [*parts, *filter(None, (agent.below(f) for f in below if f not in known))]
    return found


def instructions_among(parts: dict[Agent, list[Part]]) -> list[Instruction]:
    """A file with several names, such as a CLAUDE.md that links to AGENTS.md, is there once."""
    by_real_path: dict[str, list[tuple[Agent, Part]]] = {}
    real_paths = RealPaths()
    for agent, own in parts.items():
        for part in chain.from_iterable(map(_with_its_pages, own)):
            # A dead import is a fault of the file that has it.
            file = (
                part.named_at.file
                if part.named_at and (part.fault or not os.path.exists(part.file))
                else part.file
            )
            if not (part.kind is PartKind.MEMORY or os.path.isdir(file)):
                by_real_path.setdefault(real_paths.of(file), []).append((agent, part))
    return [
        Instruction(next((p.file for _, p in uses if str(p.file) == real), uses[0][1].file), uses)
        for real, uses in by_real_path.items()
    ]


def is_named_as_one(root: Path, path: str, present: Collection[str]) -> bool:
    """For a file that is gone, by its path and those of the instruction files that are left."""
    file, steps = root / path, path.split("/")
    candidates = (file, *(folder / "SKILL.md" for folder in file.parents[:4]))
    parts = (agent.below(each) for each in candidates for agent in AGENTS.values())
    agents_folder = "/".join(steps[:2]) + "/" if path[0] == "." and steps[2:] else "/"
    return (
        any(part and part.kind is not PartKind.MEMORY for part in parts)
        or any(other.startswith(agents_folder) for other in present)
        or (file.name in present and file.name != "README.md")  # a nested CLAUDE.md
    )


def markdown_below(folder: Path) -> list[Path]:
    """In its subfolders."""
    wanted = (n for n in names_below(folder) if "/" in n and n.endswith((".md", ".mdc")))
    return [folder / name for name in sorted(set(wanted)) if os.path.lexists(folder / name)]


def names_below(folder: Path) -> list[str]:
    """Of its files. One that an agent has just made is not tracked yet, and counts."""
    names = []
    if repository_root(folder):
        with suppress(GitError):
            listed = ("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            names = git_text(folder, "-c", "core.fsmonitor=false", *listed).split("\0")
    return list(filter(None, names or _walked(folder)))


def _walked(folder: Path) -> Iterator[str]:
    for place, folders, names in islice(os.walk(folder), _FOLDERS_SEARCHED):
        folders[:] = sorted(name for name in folders if name not in (".git", "node_modules"))
        yield from (os.path.relpath(os.path.join(place, name), folder) for name in names)


def _with_its_pages(part: Part) -> Iterator[Part]:
    yield part
    if part.kind is PartKind.SKILL and part.file.name == "SKILL.md":
        fate = Fate.SKIPPED if part.fate is Fate.SKIPPED else Fate.ON_DEMAND
        why = f"It is a page of the skill {part.file.parent.name}."
        pages = (file for file in files_below(part.file.parent, ".md") if file.name != "SKILL.md")
        yield from (Part(file, fate, why=why, kind=PartKind.SKILL) for file in pages)
