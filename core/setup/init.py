"""Creates a tree or adopts one. It only ever adds: a second run changes nothing."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from notedesk.core.errors import NotedeskError, UsageError
from notedesk.core.git.repository import repository_root
from notedesk.core.git.run import without_credentials
from notedesk.core.index.opening import read_tree
from notedesk.core.notes.dialects import BY_NAME, recognise
from notedesk.core.notes.source import Source
from notedesk.core.notes.starters import FOLDERS, STARTERS
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.paths import read_file, tilde
from notedesk.core.settings.host import Host
from notedesk.core.settings.maintainer import load_maintainer
from notedesk.core.settings.options import TREE_FILE, read_settings_file
from notedesk.core.settings.places import home_of
from notedesk.core.store.plan import Change, Plan

_BLOCK = """\
<!-- BEGIN NOTEDESK {tree} -->
Your memory is the Markdown notes in `{tree}`.

- Read {index} first, and open only what is relevant to the task.
- Search the notes before you decide something again: `notedesk search TEXT`.
- When a request contradicts a note, say so before you act.
- Record a lesson once it is proven, with its index entry: `notedesk note add --kind KIND TEXT`.
<!-- END NOTEDESK -->"""


def default_place(layout: str, folder: Path, environment: Mapping[str, str]) -> Path:
    home = home_of(environment)
    if layout == "dated":
        return (repository_root(folder) or folder) / "docs/agent-memory"
    return home / ".hoshi/brain" if layout == "brain" else load_maintainer(home, environment).tree


def init_plan(host: Host, layout: str | None, sources: dict[str, str]) -> Plan:
    """`sources` has the URLs to record, by setting."""
    tree = read_tree(host)
    changes, folders = [], []
    dialect, index, settings = tree.dialect, tree.catalogue.main, dict(sources)
    if all(map(leaves_tree, tree.index.paths())):
        name = layout or (dialect.name if dialect.name in STARTERS else "codex")
        dialect, index = BY_NAME[name], next(iter(BY_NAME[name].indexes), None)
        changes = [
            Change(host.tree / p, p, None, text.encode()) for p, text in STARTERS[name].items()
        ]
        folders = [
            host.tree / folder for folder in FOLDERS[name] if not (host.tree / folder).exists()
        ]
        if recognise(host.tree, STARTERS[name]) is not dialect:
            settings["dialect"] = name
    elif layout and layout != dialect.name:
        raise NotedeskError(
            f"{host.tree} already holds notes, read as: {dialect.label}.",
            "Leave out --layout to adopt them as they are.",
        )
    changes += [_settings_change(host, settings), _agents_change(host, index)]
    verb = "Created" if folders or len(changes) > 2 else "Adopted"
    return Plan(f"{verb} {host.tree} ({dialect.label})", tuple(changes), folders=tuple(folders))


def _settings_change(host: Host, wanted: dict[str, str]) -> Change:
    file = host.tree / TREE_FILE
    before, present = read_file(file), read_settings_file(file)
    lines = []
    for name, value in wanted.items():
        if value.startswith("http") and without_credentials(value) != value:
            raise UsageError(
                f"The --{name} URL holds a credential.", "Use git's credential helper."
            )
        if name not in present:
            lines.append(f"{name} = {json.dumps(value, ensure_ascii=False)}")
        elif present[name] != value:
            raise NotedeskError(
                f"{file} already sets `{name}` to something else.", "Edit it there."
            )
    # At the top, where no table can take them for its own.
    after = (
        Source.decode(before or b"", TREE_FILE).splice(0, 0, lines).encode() if lines else before
    )
    return Change(file, TREE_FILE, before, after)


def _agents_change(host: Host, index: str | None) -> Change:
    file = host.agents_file
    before = read_file(file)
    beside = file.parent != host.home and host.tree.is_relative_to(file.parent)
    tree = os.path.relpath(host.tree, file.parent) if beside else tilde(host.tree, host.home)
    first = f"`{tree}/{index}`" if index else "the index that `notedesk brief` prints"
    lines = _BLOCK.format(tree=tree, index=first).split("\n")
    source = Source.decode(before or b"", str(file))
    after = before if lines[0] in source.text else source.appended(lines).encode()
    return Change(file, tilde(file, host.home), before, after)
