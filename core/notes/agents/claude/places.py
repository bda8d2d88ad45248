"""Where Claude Code keeps its settings and its memory."""

import json
import os
import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from notedesk.core.base.git.repository import main_checkout, repository_root
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.front_matter import is_true
from notedesk.core.notes.agents.config import Config
from notedesk.core.notes.agents.prompt import UTF16, read

MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
_LONGEST_NAME = 200


def own_folder(account: Account) -> Path:
    return account.folder("CLAUDE_CONFIG_DIR", ".claude")


def auto_memory(account: Account, folder: Path) -> Path:
    name = project_name(str(project_root(folder)))
    moved = moved_memory(account, settings_for(account, folder))
    return moved or own_folder(account) / "projects" / name / "memory"


def project_name(path: str) -> str:
    """A long name is cut short, and ends in a hash of the path: Java's, in base 36."""
    name = _dashed(path)
    if len(name) <= _LONGEST_NAME:
        return name
    code, digits = 0, ""
    for unit in memoryview(path.encode("utf-16", "replace")).cast("H")[1:]:
        code = (code * 31 + unit) % 2**32
    code = min(code, 2**32 - code)
    while code or not digits:
        code, digit = divmod(code, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_NAME]}-{digits}"


def project_named(name: str, top: Path) -> Path | None:
    """The name does not say which of its dashes were slashes, so the disk is asked."""
    waiting = [top]
    while waiting:
        folder = waiting.pop()
        if project_name(str(folder)) == name:
            return folder
        with suppress(OSError):
            waiting += [child for child in folder.iterdir() if _may_lead_to(child, name)]
    return None


def _dashed(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda match: "-" * UTF16.measure(match[0]), path)


def _may_lead_to(child: Path, name: str) -> bool:
    start = f"{_dashed(str(child))}-"
    is_past_the_cut = len(start) > _LONGEST_NAME and child.is_symlink()  # no name would end a loop
    return f"{name}-".startswith(start[:_LONGEST_NAME]) and child.is_dir() and not is_past_the_cut


def project_root(folder: Path) -> Path:
    return main_checkout(repository_root(folder) or folder)


def state_file(account: Account) -> Path:
    return account.folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"


def settings_for(account: Account, folder: Path) -> list[Config]:
    """The one that wins comes first. From a subfolder, the root's shared file does not count."""
    files = (
        *(place / "managed-settings.json" for place in MANAGED),
        project_root(folder) / ".claude/settings.local.json",
        folder / ".claude/settings.local.json",
        folder / ".claude/settings.json",
        own_folder(account) / "settings.json",
    )
    return list(map(_settings, dict.fromkeys(files)))


def _settings(file: Path) -> Config:
    """A comment or a trailing comma makes Claude Code pass over the whole file."""
    with suppress(ValueError, RecursionError):
        return Config(json.loads(read(file) or "{}"))
    return Config({})


def chosen(settings: list[Config], *keys: str) -> object:
    return next((value for each in settings if (value := each.get(*keys)) is not None), None)


def variable(account: Account, settings: list[Config], name: str) -> str:
    """`env` in the settings outranks the environment."""
    value = chosen(settings, "env", name)
    return account.environment.get(name, "") if value is None else str(value)


def denied(settings: list[Config], *tools: str) -> list[str]:
    """What stands in the brackets of each rule that denies one of these tools."""
    rules = (rule.partition("(") for each in settings for rule in each.texts("permissions", "deny"))
    return [rest[:-1] for tool, _, rest in rules if tool in tools and rest.endswith(")")]


def folders_of(account: Account, folder: Path, kind: str) -> list[Path]:
    """A project's `skills`, `commands` or `agents`, nearest first."""
    root = repository_root(folder)
    above = takewhile(lambda place: place != account.home, (folder, *folder.parents))
    places = [place for place in above if not root or place.is_relative_to(root)]
    if root and not os.path.isdir(root / ".claude" / kind):
        places.append(main_checkout(root))  # a worktree that has none borrows them
    return [place / ".claude" / kind for place in dict.fromkeys(places) if place != account.home]


def moved_memory(account: Account, settings: list[Config]) -> Path | None:
    named = (account.expand(each.text("autoMemoryDirectory")) for each in settings)
    return next((place for place in named if place.is_absolute()), None)


def remembers(account: Account, settings: list[Config]) -> bool:
    switch = variable(account, settings, "CLAUDE_CODE_DISABLE_AUTO_MEMORY").lower()
    if switch in ("0", "false", "no", "off"):
        return True
    return not is_true(switch) and chosen(settings, "autoMemoryEnabled") is not False
