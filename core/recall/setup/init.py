"""Creates a tree or adopts one. It only ever adds: a second run changes nothing."""

import json
import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import without_credentials
from notedesk.core.base.paths import read_file, tilde
from notedesk.core.notes.agents import AGENTS, BY_NAME, recognise
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.maintainer import load_maintainer
from notedesk.core.notes.settings.options import read_settings_file
from notedesk.core.notes.settings.places import TREE_FILE, home_of
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.starters import FOLDERS, STARTERS
from notedesk.core.notes.targets import leaves_tree
from notedesk.core.recall.setup.guidance import new_block, with_block
from notedesk.core.store.plan import Change, Plan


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
    verb = "Created" if folders or changes else "Adopted"
    changes += [_settings_change(host, settings), *_guidance_changes(host, index)]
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
        EditableText.decode(before or b"", TREE_FILE).splice(0, 0, lines).encode()
        if lines
        else before
    )
    return Change(file, TREE_FILE, before, after)


def _guidance_changes(host: Host, index: str | None) -> Iterator[Change]:
    main = host.agents_file
    beside = main.parent != host.home and host.tree.is_relative_to(main.parent)
    tree = os.path.relpath(host.tree, main.parent) if beside else tilde(host.tree, host.home)
    files = [main, *(_read_everywhere(host) if main.parent == host.home else ())]
    for file in {os.path.realpath(file): file for file in reversed(files)}.values():
        before = read_file(file)
        after = with_block(EditableText.decode(before or b"", str(file)), new_block(tree, index))
        yield Change(file, tilde(file, host.home), before, after.encode())


def _read_everywhere(host: Host) -> list[Path]:
    """Of the agents on this machine that would see ~/AGENTS.md only when started in home."""
    connections = filter(None, (agent.connection(host.account) for agent in AGENTS.values()))
    return [
        c.guidance_file for c in connections if c.guidance_file and c.hooks_file.parent.is_dir()
    ]
