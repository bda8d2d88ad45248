"""Registers Notedesk with git: as the merge driver for Markdown, and as a merge tool."""

import shlex
import tempfile
from collections.abc import Mapping
from pathlib import Path

from notedesk.core.base.errors import UsageError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import git, git_text
from notedesk.core.base.launcher import notedesk_command
from notedesk.core.base.paths import read_file
from notedesk.core.notes.settings.places import home_of
from notedesk.core.store.plan import Change, Plan

_NAME = "notedesk"
_ATTRIBUTE = f"*.md merge={_NAME}".encode()
_NAMES_SIDES_FROM = (2, 44)  # the git that first tells a driver what the sides are called


def repository_plan(folder: Path, install: bool) -> Plan:
    root = repository_root(folder)
    if root is None:
        raise UsageError(f"{folder} is in no git repository.", "Go into one, or add --global.")
    config = root / git_text(root, "rev-parse", "--git-common-dir") / "config"
    return _plan(root, config, root / ".gitattributes", install, f"in {root}")


def global_plan(environment: Mapping[str, str], install: bool) -> Plan:
    home = home_of(environment)
    folder = Path(environment.get("XDG_CONFIG_HOME") or home / ".config") / "git"
    usual = (home / ".gitconfig", folder / "config")
    config = environment.get("GIT_CONFIG_GLOBAL") or next(
        (f for f in usual if f.exists()), usual[0]
    )
    named = git_text(None, "config", "--global", "--type=path", "--get", "core.attributesFile")
    attributes = Path(named or folder / "attributes")
    return _plan(None, Path(config), attributes, install, "for every repository")


def _plan(root: Path | None, config: Path, attributes: Path, install: bool, where: str) -> Plan:
    settings, rules = read_file(config), read_file(attributes)
    lines = (rules or b"").splitlines(keepends=True)
    others = b"".join(line for line in lines if line.strip() != _ATTRIBUTE)
    if install:
        # First, so that a rule for particular files, such as merge=union, still wins.
        new_rules = rules if others != (rules or b"") else _ATTRIBUTE + b"\n" + others
    else:
        new_rules = rules if others == (rules or b"") else others or None
    changes = (
        Change(config, str(config), settings, _edited(settings, _edits(root, install))),
        Change(attributes, str(attributes), rules, new_rules),
    )
    done = "Registered" if install else "Removed"
    return Plan(f"{done} the merge driver and the merge tool {where}", changes)


def _edits(root: Path | None, install: bool) -> list[tuple[str, ...]]:
    """Each is the arguments of one `git config`."""
    if not install:
        sections = [("--remove-section", f"{kind}.{_NAME}") for kind in ("merge", "mergetool")]
        return [*sections, ("--unset", "merge.tool", f"^{_NAME}$")]
    launcher = shlex.join(notedesk_command())
    driver = f"{launcher.replace('%', '%%')} merge-file --marker-size %L {_labels()} %A %O %B"
    edits: list[tuple[str, ...]] = [
        (f"merge.{_NAME}.name", "Notedesk's rules for Markdown"),
        (f"merge.{_NAME}.driver", driver),
        (f"mergetool.{_NAME}.cmd", f'{launcher} mergetool -- "$LOCAL" "$BASE" "$REMOTE" "$MERGED"'),
        (f"mergetool.{_NAME}.trustExitCode", "true"),
    ]
    has_a_tool = git_text(root, "config", *([] if root else ["--global"]), "--get", "merge.tool")
    return edits if has_a_tool else [*edits, ("merge.tool", _NAME)]


def _labels() -> str:
    version = tuple(map(int, git_text(None, "version").split()[2].split(".")[:2]))
    return "-L %X -L %S -L %Y" if version >= _NAMES_SIDES_FROM else "-L HEAD -L base -L incoming"


def _edited(settings: bytes | None, edits: list[tuple[str, ...]]) -> bytes | None:
    """Git edits a copy, so that the change can be shown before it is made."""
    with tempfile.TemporaryDirectory(prefix="notedesk-") as folder:
        copy = Path(folder, "config")
        copy.write_bytes(settings or b"")
        for arguments in edits:
            absent = (5, 128) if arguments[0].startswith("--") else ()  # nothing to remove
            git(None, "config", "--file", str(copy), *arguments, allow=(0, *absent))
        edited = copy.read_bytes()
    return None if settings is None and not edited else edited
