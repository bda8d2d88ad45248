"""The settings that keep an instruction file from Claude Code."""

import os
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.places import denied, settings_for

_CHOICE = lazy(r"\{([^{}]*+)\}")
_MOST_CHOICES = 100


class Exclusions:
    def __init__(self, account: Account, folder: Path) -> None:
        settings = settings_for(account, folder)
        excluded = (glob for each in settings for glob in each.texts("claudeMdExcludes"))
        self._globs = {
            spelled: "`claudeMdExcludes` leaves it out."
            for glob in excluded
            for spelled in islice(_spelled_out(glob), _MOST_CHOICES)
        }
        self._denials = {
            _rooted(rule, account, folder): f"The settings deny `Read({rule})`."
            for rule in denied(settings, "Read")
        }

    def reason(self, file: Path, is_yours: bool = False) -> str:
        """A denial does not reach your own files, or what they import."""
        globs = self._globs if is_yours else self._globs | self._denials
        if not globs:
            return ""
        paths = [path.split("/") for path in {str(file), os.path.realpath(file)}]
        found = (g for g in globs if any(_matches(g.split("/"), path) for path in paths))
        return globs.get(next(found, ""), "")


def _rooted(rule: str, account: Account, folder: Path) -> str:
    """A rule is read as a line of .gitignore: a bare name matches at any depth, and all below it."""
    if rule.startswith(("//", "~/")):
        return f"{account.expand(rule.removeprefix('/'))}/**"
    rule = rule.removeprefix("./").removesuffix("/**").rstrip("/")
    return f"{folder}/{rule.lstrip('/')}/**" if "/" in rule else f"{folder}/**/{rule}/**"


def _spelled_out(glob: str) -> Iterator[str]:
    waiting = [glob]
    while waiting:
        if choice := _CHOICE.search(glob := waiting.pop()):
            head, tail = glob[: choice.start()], glob[choice.end() :]
            waiting += (head + word + tail for word in choice[1].split(","))
        else:
            yield glob


def _matches(glob: Sequence[str], path: Sequence[str]) -> bool:
    """Step by step, since only `**` crosses a slash."""
    reached = {0}
    for step in glob:
        if step == "**":
            reached = set(range(min(reached), len(path) + 1))
        else:
            reached = {n + 1 for n in reached if n < len(path) and fnmatchcase(path[n], step)}
        if not reached:
            return False
    return len(path) in reached
