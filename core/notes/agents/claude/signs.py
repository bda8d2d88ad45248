"""Tells Claude Code's memory from any other folder that has a MEMORY.md."""

from collections.abc import Iterable
from pathlib import Path

from notedesk.core.base.paths import identity
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.places import auto_memory, own_folder, state_file
from notedesk.core.notes.agents.config import read_config

_ITS_KEY = lazy(
    r"""(?m)^ {0,8}(?:type: ["']?(?:user|feedback|project|reference)["']?$|originSessionId:)"""
)


def is_claudes(account: Account, root: Path, notes: Iterable[str]) -> bool:
    """By its place, by its kind of header on one of the notes' texts, or by the settings."""
    return (
        root.match("projects/-*/memory")
        or root.match(".claude/projects/*/memory")
        or root.parent.name == ".claude"
        or any(map(_has_its_header, notes))
        or identity(root) in map(identity, _memories(account, root))
    )


def _has_its_header(text: str) -> bool:
    header, closed, _ = text.partition("\n---")
    return bool(
        closed and header.startswith("---") and "\nname:" in header and _ITS_KEY.search(header)
    )


def _memories(account: Account, root: Path) -> list[Path]:
    """Of the project around `root`, and of each that it knows. One may be a link."""
    known = read_config(state_file(account)).get("projects")
    projects = filter(Path.is_absolute, map(Path, known if isinstance(known, dict) else ()))
    moved = (auto_memory(account, project) for project in (root, *projects))
    return [*own_folder(account).glob("projects/*/memory"), *moved]
