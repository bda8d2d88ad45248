"""Moves the ledger into the tree, so that decisions travel with the notes."""

import json
from pathlib import Path

from notedesk.core.errors import NotedeskError
from notedesk.core.git.checkout import Checkout
from notedesk.core.notes.source import Source
from notedesk.core.paths import is_inside, read_file
from notedesk.core.settings.host import Host
from notedesk.core.settings.options import TREE_FILE
from notedesk.core.store import events
from notedesk.core.store.ledger import parse_line
from notedesk.core.store.plan import Actor, Change, Plan, actor_of
from notedesk.core.text import count

NAME = ".decisions.jsonl"
_ATTRIBUTES = ".gitattributes"


def is_shared(host: Host, checkout: Checkout) -> bool:
    return is_inside(host.ledger, checkout.root) and not is_inside(host.ledger, host.runs)


def refusal(host: Host, checkout: Checkout) -> NotedeskError | None:
    if is_shared(host, checkout):
        return NotedeskError("Decisions are already kept in the repository.", "Nothing changed.")
    if actor_of(host.environment) is not Actor.PERSON:
        return NotedeskError("Only a person may move the ledger.", "Ask one to.")
    if host.is_codex and host.maintainer.installed:
        return NotedeskError(
            "The Mind Maintainer reads this ledger where it is.", "Leave it there while that runs."
        )
    if host.environment.get("NOTEDESK_LEDGER"):
        return NotedeskError("NOTEDESK_LEDGER says where the ledger is.", "Unset it first.")
    paths = (checkout.path_of(host.tree.resolve() / name) for name in (NAME, TREE_FILE))
    if ignored := checkout.ignored(list(filter(None, paths))):
        return NotedeskError(f"git ignores {min(ignored)}.", "Make an exception in .gitignore.")
    return None


def sharing_plan(host: Host, checkout: Checkout) -> Plan:
    """The old ledger stays where it is, so an undo finds it again."""
    if error := refusal(host, checkout):
        raise error
    old, present = read_file(host.ledger), read_file(host.tree / NAME)
    lines = (present or b"").splitlines(keepends=True)
    known = {line.rstrip() for line in lines}
    carried = [
        line
        for row in (old or b"").splitlines()
        for fields in parse_line(row)[0]
        if fields.get("eventType") in (events.CURATION, events.RECONCILIATION)
        and (line := events.as_lines([events.portable(host, fields)])).rstrip() not in known
    ]
    ledger = b"".join([*(line.rstrip() + b"\n" for line in lines), *carried])
    setting = f"ledger = {json.dumps(NAME)}"
    changes = (
        # At the top, where no table can take it for its own.
        _with_line(host.tree / TREE_FILE, setting, first=True),
        # Two branches that both append then merge with no conflict.
        _with_line(host.tree / _ATTRIBUTES, f"/{NAME} merge=union", first=False),
        Change(host.tree / NAME, NAME, present, ledger),
        Change(host.ledger, host.ledger.name, old, old),  # or a decision made meanwhile is lost
    )
    remark = (
        f"It starts with {count(len(carried), 'decision')}. "
        "Whoever can read the repository can read their reasons."
    )
    return Plan("Kept decisions in the repository", changes, remark=remark)


def _with_line(file: Path, line: str, *, first: bool) -> Change:
    before = read_file(file)
    source = Source.decode(before or b"", file.name)
    lines = source.text.splitlines()
    if line in lines:
        return Change(file, file.name, before, before)
    place = 0 if first else len(lines)
    return Change(file, file.name, before, source.splice(place, place, [line]).encode())
