"""Claude Code's skills, commands and subagents, of which it is given a list."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from notedesk.core.base.git.repository import repository_root
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.places import own_folder
from notedesk.core.notes.agents.imports import kept_text
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    down_to,
    files_below,
    held_back,
    listed,
    of_kind,
    read,
)
from notedesk.core.notes.header import DISPLACED, blank_space, read_header

NESTED = "It is listed once Claude Code reads a file in its folder."
TOO_DEEP = "Claude Code looks for skills only one folder deep. Move it up."


def parts(account: Account, folder: Path, nested: Iterable[Path]) -> list[Part]:
    homes = _homes(account, folder)
    skills = [refusal or _skill(file) for file, refusal in _skills(homes)]
    skills += (
        refusal or held_back(file, UTF16, Fate.ON_DEMAND, NESTED)
        for file, refusal in _skills(place / ".claude" for place in nested)
    )
    commands = (_skill(f) for home in homes for f in files_below(home / "commands", ".md"))
    subagents = (_skill(f) for home in homes for f in files_below(home / "agents", ".md"))
    return [
        *of_kind(PartKind.SKILL, skills),
        *of_kind(PartKind.COMMAND, commands),
        *of_kind(PartKind.SUBAGENT, subagents),
    ]


def refusals(account: Account, folder: Path) -> list[Part]:
    """A project may have hundreds of skills, and a refusal shows without parsing their YAML."""
    found = (refusal for _, refusal in _skills(_homes(account, folder)) if refusal)
    return of_kind(PartKind.SKILL, found)


def _homes(account: Account, folder: Path) -> list[Path]:
    in_project = (place / ".claude" for place in down_to(folder, repository_root(folder)))
    return list(dict.fromkeys((own_folder(account), *in_project)))


def _skills(homes: Iterable[Path]) -> Iterator[tuple[Path, Part | None]]:
    """Each, with its part if Claude Code refuses it."""
    for place in homes:
        for file in sorted(place.glob("skills/[!.]*/SKILL.md")):
            yield file, _displaced(file)
        for file in sorted(place.glob("skills/[!.]*/*/SKILL.md")):
            if not (file.parent.parent / "SKILL.md").exists():
                yield file, held_back(file, UTF16, Fate.SKIPPED, TOO_DEEP, LoadFault.REFUSED_SKILL)


def _displaced(file: Path) -> Part | None:
    text = read(file) or ""
    if not (blank_space(text) and DISPLACED in read_header(text).faults):
        return None
    why = "Blank space stands above its header, so Claude Code never sees its description."
    return held_back(file, UTF16, Fate.SKIPPED, why, LoadFault.REFUSED_SKILL)


def _skill(file: Path) -> Part:
    header = read_header(text := read(file) or "")
    if header.text("disable-model-invocation") == "true":
        return held_back(file, UTF16, Fate.ON_DEMAND, "It loads only when you call it by name.")
    return listed(file, UTF16, header.text("description") or kept_text(text).partition("\n")[0])
