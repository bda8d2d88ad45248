"""Skills, subagents and commands: what an agent is offered by name, and reads when it is chosen."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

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
from notedesk.core.notes.header import DISPLACED, Header, closing_line, read_header

Offer = tuple[str, Part]  # with the name that it is called by


def skills_below(*folders: Path) -> Iterator[Path]:
    """At any depth. What lies in a skill's folder belongs to that skill."""
    for folder in dict.fromkeys(folders):
        files = [file for file in files_below(folder, "SKILL.md") if file.name == "SKILL.md"]
        holders = {file.parent for file in files} - {folder}
        yield from (file for file in files if holders.isdisjoint(file.parents[1:]))


def header_of(file: Path) -> Header:
    """An agent sees none under blank space, and takes a second or an unclosed one for text."""
    text = read(file) or ""
    header = read_header("\n".join(text.split("\n")[: closing_line(text) + 1]))
    return Header(0, {}, {}) if DISPLACED in header.faults else header


def is_set(header: Header, key: str) -> bool:
    return header.text(key).lower() == "true"


def yaml_fault(header: Header) -> str:
    lines = (fault.line for fault in header.faults if fault.severity == "error")
    return next((f"its header is not valid YAML, at line {line}" for line in lines), "")


def skipped(file: Path, why: str, fault: LoadFault | None = None) -> Part:
    return held_back(file, UTF16, Fate.SKIPPED, why, fault)


def later(file: Path, why: str) -> Part:
    return held_back(file, UTF16, Fate.ON_DEMAND, why)


def refused_skill(file: Path, agent: str, reason: str) -> Part:
    return skipped(file, f"{agent} refuses this skill: {reason}.", LoadFault.REFUSED_SKILL)


def described(file: Path, header: Header) -> Part:
    """For an agent that honours `disable-model-invocation`."""
    if is_set(header, "disable-model-invocation"):
        return later(file, "It loads only when you call it by name.")
    return listed(file, UTF16, header.text("description"))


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
