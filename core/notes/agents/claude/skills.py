"""Claude Code's skills and commands, which share one list and its room."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from unicodedata import east_asian_width

from notedesk.core.base.paths import tilde
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.front_matter import (
    has_paths,
    header_end,
    header_of,
    is_plainly_described,
    is_true,
    lost_description,
    words,
)
from notedesk.core.notes.agents.claude.places import (
    chosen,
    folders_of,
    own_folder,
    settings_for,
    state_file,
    variable,
)
from notedesk.core.notes.agents.config import Config, read_config
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    all_files_below,
    held_back,
    listed,
    saved_text,
)

TOO_DEEP = "Claude Code looks for skills only one folder deep. Move it up."
_WINDOW = 3_000_000  # characters, as it reckons the million tokens of its default model
_SHARE = 0.01  # of the window, for the list
_BUILT_IN = 6_314  # characters that its own skills take of that
_LONGEST_DESCRIPTION, _LONGEST_FIRST_LINE = 1536, 100
_NESTED = "It is listed once Claude Code reads a file in its folder."
_BY_NAME = "It loads only when you call it by name."


class _Entry(NamedTuple):
    name: str
    part: Part
    alias: str = ""  # the name in its header
    description: str = ""


def parts(account: Account, folder: Path, nested: Iterable[Path]) -> list[Part]:
    settings, entries = settings_for(account, folder), []
    winners: dict[str, Path] = {}
    for name, file, kind in _found(account, folder):
        entry = _entry(name, file, settings)
        if entry.part.fate is Fate.LISTED and (winner := winners.setdefault(name, file)) != file:
            why = f"{tilde(winner, account.home)} has the same name, and takes its place."
            entry = _Entry(name, held_back(file, UTF16, Fate.SKIPPED, why))
        entries.append(entry._replace(part=entry.part._replace(kind=kind)))
    holders = [place / ".claude/skills" for place in nested]
    later = (held_back(f, UTF16, Fate.ON_DEMAND, _NESTED) for h in holders for f in _skills(h))
    everywhere = (*_holders(account, folder, "skills"), *holders)
    others = (*later, *(part for holder in everywhere for part in _too_deep(holder)))
    return [
        *_within_room(entries, account, settings),
        *(part._replace(kind=PartKind.SKILL) for part in others),
    ]


def refusals(account: Account, folder: Path) -> list[Part]:
    """A project may have hundreds of skills, so only the doubtful ones are parsed."""
    settings, holders = settings_for(account, folder), _holders(account, folder, "skills")
    skills = ((file.parent.name, file) for holder in holders for file in _skills(holder))
    commands = (each for h in _holders(account, folder, "commands") for each in _commands(h))
    doubtful = (e for e in (*skills, *commands) if not is_plainly_described(saved_text(e[1])))
    return [
        *(_entry(name, file, settings).part for name, file in doubtful),
        *(part for holder in holders for part in _too_deep(holder)),
    ]


def _holders(account: Account, folder: Path, kind: str) -> list[Path]:
    return list(dict.fromkeys((own_folder(account) / kind, *folders_of(account, folder, kind))))


def _found(account: Account, folder: Path) -> Iterable[tuple[str, Path, PartKind]]:
    """In the list's order, which is also that of rank. A file that is linked twice comes once."""
    found: dict[str, tuple[str, Path, PartKind]] = {}
    for holder in _holders(account, folder, "skills"):
        for file in _skills(holder):
            found.setdefault(os.path.realpath(file), (file.parent.name, file, PartKind.SKILL))
    commands = (each for h in _holders(account, folder, "commands") for each in _commands(h))
    for name, file in sorted(commands, key=lambda command: command[0].lower()):
        found.setdefault(os.path.realpath(file), (name, file, PartKind.COMMAND))
    return found.values()


def _skills(holder: Path) -> list[Path]:
    return sorted(holder.glob("*/SKILL.md"))


def _commands(holder: Path) -> Iterator[tuple[str, Path]]:
    """A folder that has a SKILL.md is one command."""
    files = all_files_below(holder, ".md")
    skills = {file.parent for file in files if file.name == "SKILL.md"}
    for file in files:
        if file.parent not in skills or file.name == "SKILL.md":
            named = file.parent if file.parent in skills else file.with_suffix("")
            yield ":".join(named.relative_to(holder).parts), file


def grouped_skills(holder: Path) -> list[Path]:
    files = sorted(holder.glob("[!.]*/*/SKILL.md"))
    return [file for file in files if not (file.parent.parent / "SKILL.md").exists()]


def _too_deep(holder: Path) -> Iterator[Part]:
    for file in grouped_skills(holder):
        yield held_back(file, UTF16, Fate.SKIPPED, TOO_DEEP, LoadFault.REFUSED_SKILL)


def _entry(name: str, file: Path, settings: list[Config]) -> _Entry:
    header = header_of(text := saved_text(file))
    override = chosen(settings, "skillOverrides", name)
    is_skill = file.parent.parent.name == "skills"
    called = header.get("name") if is_skill else ""
    alias = ",".join(map(words, called)) if isinstance(called, list) else words(called)
    if override == "off":
        why = "`skillOverrides` turns it off."
        return _Entry(name, held_back(file, UTF16, Fate.SKIPPED, why), alias)
    if override == "user-invocable-only" or is_true(header.get("disable-model-invocation")):
        return _Entry(name, held_back(file, UTF16, Fate.ON_DEMAND, _BY_NAME), alias)
    if is_skill and has_paths(header):
        why = "It is listed once Claude Code reads a file that its `paths` match."
        return _Entry(name, held_back(file, UTF16, Fate.ON_DEMAND, why))
    if override == "name-only":
        why = "`skillOverrides` lets only its name load."
        return _Entry(name, held_back(file, UTF16, Fate.LISTED, why), alias)
    own = words(header.get("description"))
    said = filter(None, (own or _first_line(text), words(header.get("when_to_use"))))
    description = " - ".join(said)[:_LONGEST_DESCRIPTION]
    part = listed(file, UTF16, description)
    if not own and (reason := lost_description(text)):
        why = f"{reason}, so Claude Code never sees its description."
        part = part._replace(loaded=0, why=why, fault=LoadFault.REFUSED_SKILL)
    return _Entry(name, part, alias, description)


def _first_line(text: str) -> str:
    first = text[header_end(text) :].lstrip().partition("\n")[0]
    return first.lstrip("#").strip()[:_LONGEST_FIRST_LINE]


def _within_room(entries: list[_Entry], account: Account, settings: list[Config]) -> list[Part]:
    """Every name is listed. Descriptions go to the most used first, each if it still fits."""
    limit = _limit(account, settings)
    room = limit - _BUILT_IN - sum(map(_width, _bare_lines(entries)))
    costs = [_width(f": {e.description}") if e.description else 0 for e in entries]
    parts = [entry.part for entry in entries]
    if sum(costs) <= room:
        return parts
    state = read_config(state_file(account))
    uses = [state.number("skillUsage", e.name, "usageCount", default=0) for e in entries]
    why = (
        f"Only its name loads: the list of skills has room for about {limit:,} characters, and "
        "is full. Shorten descriptions, or raise `skillListingBudgetFraction`."
    )
    for n in sorted(range(len(entries)), key=lambda n: -uses[n]):
        if costs[n] <= room:
            room -= costs[n]
        elif parts[n].loaded:
            parts[n] = parts[n]._replace(loaded=0, why=why)
    return parts


def _bare_lines(entries: list[_Entry]) -> Iterator[str]:
    """An alias goes to the first that asks for it, unless it is another's name."""
    taken = {"", *(entry.name for entry in entries)}
    for name, part, alias, _ in entries:
        if part.fate is Fate.LISTED:
            yield f"- {name}\n" if alias in taken else f"- {name} ({alias})\n"
        taken.add(alias)


def _limit(account: Account, settings: list[Config]) -> int:
    fixed = variable(account, settings, "SLASH_COMMAND_TOOL_CHAR_BUDGET")
    if fixed.isdecimal() and len(fixed) < 10 and int(fixed):
        return int(fixed)
    share = chosen(settings, "skillListingBudgetFraction")
    return int(_WINDOW * (share if isinstance(share, int | float) and 0 < share <= 1 else _SHARE))


def _width(text: str) -> int:
    """As a terminal would show it."""
    return len(text) + (0 if text.isascii() else sum(east_asian_width(c) in "WF" for c in text))
