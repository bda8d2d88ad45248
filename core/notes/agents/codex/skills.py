"""The skills that Codex lists, and those that it refuses."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.paths import identity
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents import strict_yaml
from notedesk.core.notes.agents.codex.settings import Configuration
from notedesk.core.notes.agents.config import Config
from notedesk.core.notes.agents.prompt import (
    BYTES,
    Fate,
    LoadFault,
    Part,
    held_back,
    listed,
    names_below,
    read,
    saved_bytes,
)
from notedesk.core.notes.agents.strict_yaml import Bare, Keys

_DEEPEST = 6  # folders
_LONGEST_NAME, _LONGEST_DESCRIPTION = 64, 1024
_ROOM = 5_410  # tokens, near enough: a fiftieth of its default model's window, less its own skills
_BYTES_IN_A_TOKEN = 4
_COMMENT = lazy(r"(?:^|\s)#")
_COLON = lazy(r":\s")


class _Skill(NamedTuple):
    is_personal: bool
    name: str
    file: Path
    description: str
    tokens: int  # of its line in the list, without the description


class _RefusedError(Exception):
    pass


def parts(settings: Configuration) -> Iterator[Part]:
    skills, holders = [], set()
    for holder, path, is_personal in _found(settings):
        file = holder / path
        try:
            name, description = _read(file, path)
        except _RefusedError as reason:
            why = f"Codex refuses this skill: {reason}."
            yield held_back(file, BYTES, Fate.SKIPPED, why, LoadFault.REFUSED_SKILL)
            continue
        if _is_turned_off(settings, name, file):
            yield held_back(file, BYTES, Fate.SKIPPED, "config.toml turns it off.")
        elif not _is_offered(file) or settings.get("skills", "include_instructions") is False:
            yield held_back(file, BYTES, Fate.ON_DEMAND, "It loads only when you call it by name.")
        else:
            tokens = _tokens(f"- {name}: (file: r0/{path})\n")
            holders.add(holder)
            skills.append(_Skill(is_personal, name, file, description, tokens))
    room = _ROOM - _tokens("".join(f"- `r0` = `{holder}`\n" for holder in holders))
    yield from _within_room(sorted(skills), room, settings)


def _tokens(text: str) -> int:
    return -(-BYTES.measure(text) // _BYTES_IN_A_TOKEN)


def _found(settings: Configuration) -> Iterator[tuple[Path, str, bool]]:
    """Each with whether it is yours, and not the project's. One that is linked twice comes once."""
    homes = {place / name: False for place in settings.places for name in (".codex", ".agents")}
    homes |= {settings.own: True, settings.home / ".agents": True}
    seen = set()
    for home, is_personal in homes.items():
        holder = home / "skills"
        paths = names_below(holder, "SKILL.md", skips=lambda name: name.startswith("."))
        for path in sorted(path for path in paths if os.path.basename(path) == "SKILL.md"):
            if (real := identity(os.path.join(holder, os.path.dirname(path)))) not in seen:
                seen.add(real)
                yield holder, path, is_personal


def _within_room(skills: list[_Skill], room: int, settings: Configuration) -> Iterator[Part]:
    """Descriptions share what the names leave, so the longest are cut first."""
    spare = max(room - sum(skill.tokens for skill in skills), 0) * _BYTES_IN_A_TOKEN
    longest = _LONGEST_DESCRIPTION
    for given, size in enumerate(sorted(min(len(s.description), longest) for s in skills)):
        if size > (share := spare // (len(skills) - given)):
            longest = share
            break
        spare -= size
    is_described = settings.get("features", "omit_skill_descriptions") is False
    for skill in skills:
        if skill.tokens > room:
            why = "The list of skills is full, so it loads only when you call it by name."
            yield held_back(skill.file, BYTES, Fate.ON_DEMAND, why)
            continue
        room -= skill.tokens
        if is_described and longest:
            yield listed(skill.file, BYTES, skill.description[:longest])
        else:
            why = "Only its name and path load, until the agent asks for the rest."
            yield held_back(skill.file, BYTES, Fate.LISTED, why)


def _is_turned_off(settings: Configuration, name: str, file: Path) -> bool:
    """Only by your own settings, in which the last word counts."""
    choices = settings.personal.get("skills", "config")
    for choice in map(Config, choices[::-1] if isinstance(choices, list) else []):
        path = choice.text("path")
        if choice.text("name") == name or (
            path and os.path.realpath(path) == os.path.realpath(file)
        ):
            return choice.get("enabled") is False
    return False


def _is_offered(file: Path) -> bool:
    text = read(file.parent / "agents/openai.yaml")
    allowed = Config(text and strict_yaml.load(text)).get("policy", "allow_implicit_invocation")
    return not (isinstance(allowed, Bare) and allowed.lower() == "false")


def _read(file: Path, path: str) -> tuple[str, str]:
    """Its name and its description."""
    if file.is_symlink():
        raise _RefusedError("SKILL.md is a link. Link its folder instead")
    if path.count("/") > _DEEPEST:
        raise _RefusedError(f"it lies more than {_DEEPEST} folders deep")
    lines = _header_lines(saved_bytes(file))
    header = strict_yaml.load("\n".join(lines))
    if _fault(header):
        mended = strict_yaml.load("\n".join(_mended(lines)))
        if _fault(mended):
            raise _RefusedError(_fault(header))
        header = mended
    name, description = (_words(Config(header).get(key)) for key in ("name", "description"))
    if len(name := name or file.parent.name) > _LONGEST_NAME:
        raise _RefusedError(f"its `name` must be text of at most {_LONGEST_NAME} characters")
    if not description:
        raise _RefusedError("its header has no `description`")
    return name, description


def _header_lines(content: bytes) -> list[str]:
    try:
        lines = content.decode().replace("\r\n", "\n").split("\n")
    except UnicodeDecodeError:
        raise _RefusedError("it is not saved as UTF-8") from None
    if lines[0].startswith("\ufeff"):
        raise _RefusedError("it starts with a byte order mark")
    rules = list(islice((n for n, line in enumerate(lines) if line.strip() == "---"), 2))
    if rules[:1] != [0]:
        raise _RefusedError("line 1 must open a header that has a `description`")
    if len(rules) < 2:
        raise _RefusedError("its header is never closed")
    return lines[1 : rules[1]]


def _fault(header: object) -> str:
    if not isinstance(header, Keys):
        return "its header is not valid YAML"
    if twice := header.repeated & {"name", "description", "metadata"}:
        return f"`{min(twice)}` is given twice"
    metadata = header.get("metadata", Bare())
    if not isinstance(metadata, Keys) and not (isinstance(metadata, Bare) and not metadata):
        return "its `metadata` must be keys with values"
    for path in (["name"], ["description"], ["metadata", "short-description"]):
        if not isinstance(Config(header).get(*path), str | None):
            return f"its `{path[-1]}` must be text"
    return ""


def _mended(lines: list[str]) -> Iterator[str]:
    """Codex tries again with quotes around each bare value that has a colon, or is a broken list."""
    block = None  # the indent of the key whose block of text this is
    for line in lines:
        indent = len(line) - len(line.lstrip(" "))
        if block is not None and (indent > block or not line.strip()):
            yield line
            continue
        key, _, rest = line.partition(": ")
        value = _COMMENT.split(rest, 1)[0].strip()
        block = indent if value.startswith(("|", ">")) else None
        is_broken = value.startswith(tuple("[{@`")) and strict_yaml.load(value) is None
        is_bare = not value.startswith(tuple("|>'\""))
        needs_quotes = is_bare and (is_broken or _COLON.search(value))
        yield f"{key}: {strict_yaml.quoted(value)}" if needs_quotes else line


def _words(value: str | None) -> str:
    return "" if isinstance(value, Bare) and value.is_null else " ".join((value or "").split())
