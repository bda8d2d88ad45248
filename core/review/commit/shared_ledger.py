"""Moves the ledger into the tree, so that decisions travel with the notes."""

import json
from pathlib import Path

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.checkout import Checkout
from notedesk.core.base.paths import MAX_RECORD_BYTES, is_inside, read_file
from notedesk.core.base.strings import count
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.maintainer import MAINTAINER
from notedesk.core.notes.settings.places import TREE_FILE
from notedesk.core.notes.source import EditableText
from notedesk.core.store.ledger import with_decisions
from notedesk.core.store.plan import Actor, Change, Plan, actor_of

NAME = ".decisions.jsonl"
_ATTRIBUTES = ".gitattributes"


def is_shared(host: Host, checkout: Checkout) -> bool:
    return is_inside(host.ledger, checkout.root) and not is_inside(host.ledger, host.runs)


def refusal(host: Host, checkout: Checkout) -> NotedeskError | None:
    if host.holds_instructions:
        return NotedeskError(
            "Decisions on instruction files stay on this machine.",
            "Name a tree of notes with --tree.",
        )
    if is_shared(host, checkout):
        return NotedeskError("Decisions are already kept in the repository.", "Nothing changed.")
    if actor_of(host.environment) is not Actor.PERSON:
        return NotedeskError("Only a person may move the decision log.", "Ask one to.")
    if host.is_codex and host.maintainer.installed:
        return NotedeskError(
            f"{MAINTAINER} reads the decision log where it is.", "Leave it there while that runs."
        )
    if host.environment.get("NOTEDESK_LEDGER"):
        return NotedeskError("NOTEDESK_LEDGER says where the decision log is.", "Unset it first.")
    paths = (checkout.path_of(host.tree.resolve() / name) for name in (NAME, TREE_FILE))
    if ignored := checkout.ignored(list(filter(None, paths))):
        return NotedeskError(f"git ignores {min(ignored)}.", "Make an exception in .gitignore.")
    return None


def sharing_plan(host: Host, checkout: Checkout) -> Plan:
    """The old ledger stays where it is, so an undo finds it again."""
    if error := refusal(host, checkout):
        raise error
    old, present = (read_file(file, MAX_RECORD_BYTES) for file in (host.ledger, host.tree / NAME))
    ledger, carried = with_decisions(host, present, old)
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
        f"It starts with {count(carried, 'decision')}. "
        "Whoever can read the repository can read their reasons."
    )
    return Plan("Kept decisions in the repository", changes, remark=remark)


def _with_line(file: Path, line: str, *, first: bool) -> Change:
    before = read_file(file)
    source = EditableText.decode(before or b"", file.name)
    lines = source.text.splitlines()
    if line in lines:
        return Change(file, file.name, before, before)
    place = 0 if first else len(lines)
    return Change(file, file.name, before, source.splice(place, place, [line]).encode())
