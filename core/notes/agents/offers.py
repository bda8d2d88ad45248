"""Skills, subagents and commands: what an agent is offered by name, and reads when it is chosen."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents import strict_yaml
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    files_below,
    held_back,
    listed,
    of_kind,
    read,
)
from notedesk.core.notes.agents.strict_yaml import Bare, Keys
from notedesk.core.notes.header import DISPLACED, Header, read_header

Offer = tuple[str, Part]  # with the name that it is called by
NOT_YAML = "its header is not valid YAML"
_BLOCK = lazy(r"(?s)---[ \t]*+\n(.*?)\n---[ \t]*+(?:\n|\Z)")


def skills_below(*folders: Path) -> Iterator[Path]:
    """At any depth. What lies in a skill's folder belongs to that skill."""
    for folder in dict.fromkeys(folders):
        files = [file for file in files_below(folder, "SKILL.md") if file.name == "SKILL.md"]
        holders = {file.parent for file in files} - {folder}
        yield from (file for file in files if holders.isdisjoint(file.parents[1:]))


def header_of(file: Path) -> Header:
    """For an agent that makes the best of a faulty one. None sees one under blank space."""
    header = read_header(read(file) or "")
    return Header(0, {}, {}) if DISPLACED in header.faults else header


def header_block(file: Path) -> str:
    return block[1] if (block := _BLOCK.match(read(file) or "")) else ""


def strict_header(file: Path) -> Keys | None:
    """Empty where there is none, and None where it is not valid."""
    keys = strict_yaml.load(header_block(file))
    return keys if isinstance(keys, Keys) and not keys.repeated else None


def text_at(keys: Keys, key: str) -> str:
    """Empty for a value of any other kind."""
    value = keys.get(key)
    return value if isinstance(value, str) and not isinstance(value, Bare) else ""


def is_set(keys: Mapping[str, object], key: str, to: str = "true") -> bool:
    return str(keys.get(key)).lower() == to


def skipped(file: Path, why: str, fault: LoadFault | None = None) -> Part:
    return held_back(file, UTF16, Fate.SKIPPED, why, fault)


def later(file: Path, why: str) -> Part:
    return held_back(file, UTF16, Fate.ON_DEMAND, why)


def refused_skill(file: Path, agent: str, reason: str) -> Part:
    return skipped(file, f"{agent} refuses this skill: {reason}.", LoadFault.REFUSED_SKILL)


def described(file: Path, keys: Mapping[str, object]) -> Part:
    """For an agent that honours `disable-model-invocation`."""
    if is_set(keys, "disable-model-invocation"):
        return later(file, "It loads only when you call it by name.")
    return listed(file, UTF16, str(keys.get("description", "")))


def commands(files: Iterable[Path]) -> list[Part]:
    why = "It loads only when you call it by name."
    return of_kind(PartKind.COMMAND, (later(file, why) for file in dict.fromkeys(files)))


def first_of_each_name(kind: PartKind, offers: Iterable[Offer]) -> list[Part]:
    """One that is refused, or has no name, hides no other."""
    winners: dict[str, Path] = {}
    parts: dict[Path, Part] = {}
    for name, part in offers:
        if name and part.fate is not Fate.SKIPPED:
            winner = winners.setdefault(name, part.file)
            if os.path.realpath(winner) != os.path.realpath(part.file):
                part = skipped(part.file, f"{winner} has the same name, and takes its place.")
            elif winner != part.file:
                continue
        parts.setdefault(part.file, part)
    return of_kind(kind, parts.values())


def blameless(part: Part) -> Part:
    """A file that was written for another agent need not suit this one."""
    return part._replace(fault=None)
