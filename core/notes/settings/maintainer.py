"""The Mind Maintainer's settings, which its timer has and a person's shell does not."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.paths import read_file
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.source import EditableText

PREFIX = "CODEX_MIND_MAINTAINER_"
NAME = "codex-agent-mind-maintainer"
MAINTAINER = "The Mind Maintainer, a separate program that syncs these notes,"  # opens a sentence
# Its runner sets these itself, so a value in the file never takes effect.
_RUNNER_OWNED = (f"{PREFIX}CACHE_DIR", f"{PREFIX}RUN_ID")
_ASSIGNMENT = lazy(
    r"""^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*"""
    r"""(?:'([^']*)'|"((?:[^"\\]|\\.)*)"|((?:[^\n\\]|\\.)*))""",
    re.M | re.S,
)


class Maintainer(NamedTuple):
    values: Mapping[str, str]  # without the prefix
    home: Path
    state: Path
    skills: Path
    installed: bool

    def get(self, name: str) -> str | None:
        return self.values.get(name) or None

    def number(self, name: str, default: int) -> int:
        text = self.values.get(name, "")
        return int(text) if text.isdecimal() else default

    @property
    def tree(self) -> Path:
        return self.home / "codex-notes"

    @property
    def policy_version(self) -> str:
        return self.get("POLICY_VERSION") or "2026-07-05-preflight-v1"

    @property
    def force_full(self) -> bool:
        return self.get("FORCE_FULL") in ("1", "true", "yes")


def load_maintainer(user_home: Path, environment: Mapping[str, str]) -> Maintainer:
    file = user_home / ".config" / NAME / "env"
    content = read_file(file)
    filed = parse_environment_file(EditableText.decode(content, str(file)).text) if content else {}
    merged = {k: v for k, v in filed.items() if k not in _RUNNER_OWNED} | dict(environment)
    values = {k.removeprefix(PREFIX): v for k, v in merged.items() if k.startswith(PREFIX)}
    home = Path(values.get("HOME") or user_home).absolute()
    timer = user_home / ".config/systemd/user" / f"{NAME}.timer"
    return Maintainer(
        values,
        home,
        Path(values.get("STATE_DIR") or home / ".local/state" / NAME).absolute(),
        Path(merged.get("CODEX_HOME") or home / ".codex") / "skills",
        installed=content is not None or timer.exists(),
    )


def is_maintained(tree: Path) -> bool:
    return tree.name == "codex-notes" and (tree.parent / ".local/state" / NAME).is_dir()


def parse_environment_file(text: str) -> dict[str, str]:
    """systemd's `EnvironmentFile`: quotes and backslashes work, and nothing is expanded."""
    values = {}
    for match in _ASSIGNMENT.finditer(text):
        name, single, double, bare = match.groups()
        if single is not None:
            values[name] = single
        elif double is not None:
            values[name] = re.sub(r'\\(?:\n|(["\\`$]))', r"\1", double)
        else:
            values[name] = re.sub(r"\\(?:\n|(.))", r"\1", bare).rstrip()
    return values
