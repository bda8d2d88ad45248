"""Says what of a plan's result will not reach the agent. Every announcement of a plan asks here."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from enum import Enum

from notedesk.core.base.decoding import decode
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import count, listing
from notedesk.core.curate.limits import PageLimit, limits_in
from notedesk.core.notes.agents import AGENTS, owner_of
from notedesk.core.notes.entries import read_entries
from notedesk.core.notes.index.opening import read_tree
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.targets import is_archived
from notedesk.core.notes.tree import Tree
from notedesk.core.store.connected import installation
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.plan import Change, Plan
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.markdown.document import parse
from notedesk.core.text.markdown.links import is_markdown


class Listener(Enum):
    """Each has its own way to Fit."""

    SHELL = "`notedesk fit {page}` makes room."
    WORKBENCH = "Fit makes room: open {page} in the Inbox."
    AGENT = "A person can make room with `notedesk fit`."  # it may not be told of other notes


def unreached(host: Host, plan: Plan, listener: Listener, known: Iterable[Workspace] = ()) -> str:
    """Nothing, if all of it loads. A tree that is not among `known` is read."""
    read, said = {each.host.state: each for each in known}, list[str]()
    for own, part in plan.parts or [(None, plan)]:
        own = own or host
        if changes := [c for c in part.writes if c.after and is_markdown(c.name)]:
            with suppress(NotedeskError, UnicodeError):  # the plan stands, whatever can be said
                workspace = read.get(own.state) or Workspace(own, read_tree(own), read_ledger(own))
                said += _past_limits(workspace, changes, listener)
                said += _unheard_pins(workspace, part)
    return " ".join(dict.fromkeys(said))


def _past_limits(workspace: Workspace, changes: list[Change], listener: Listener) -> Iterator[str]:
    tree, written = workspace.tree, {os.path.realpath(c.file): c for c in changes}
    limits, dialect = limits_in(workspace), tree.dialect
    index = tree.main_index
    if not index and dialect.index_limits and dialect.index_limits.limit:  # the plan may make one
        index = dialect.indexes[0]
        limits[index] = PageLimit(dialect.index_limits.limit, None)
    for page, (limit, agent) in limits.items():
        change = written.get(os.path.realpath(tree.file(page)))
        if change is None or limit.is_advice:
            continue
        before, after = (decode(text or b"")[0] for text in (change.before, change.after))
        share = limit.share_of(after)
        has_grown = share >= limit.share_of(before)
        if page == index and dialect.index_limits:
            loss = _past_the_cut(tree, page, before, after, has_grown, listener)
        else:
            who = agent.label if agent else "its agent"
            loss = f"{page} is at {share:.0%} of what {who} takes." * (share > 1 and has_grown)
        if loss:
            yield f"{loss} {listener.value.format(page=page)}"


def _past_the_cut(
    tree: Tree, page: str, before: str, after: str, has_grown: bool, listener: Listener
) -> str:
    """In a page that shrinks, a line that is new past the cut only replaces one that was there."""
    cut, loads, lost = _divided(tree, after)
    if not cut:
        return ""
    _, loaded, was_lost = _divided(tree, before)
    newly = [line for line in lost - was_lost if line not in loads]
    landed = [line for line in newly if has_grown and line not in loaded]
    pushed = [line for line in newly if line in loaded]
    said = [
        f"{named} {fate}"
        for lines, fate in ((landed, "will not load"), (pushed, "will no longer load"))
        if (named := _named(tree, page, lines, listener))
    ]
    return f"{page} is cut at line {cut}, so {', and '.join(said)}." if said else ""


def _divided(tree: Tree, text: str) -> tuple[int | None, Counter[str], Counter[str]]:
    """The line that it is cut at, the lines above that, and the rest."""
    limits, lines = tree.dialect.index_limits, text.split("\n")
    cut = limits.first_unloaded_line(text) if limits else None
    at = cut - 1 if cut else len(lines)
    above, below = (Counter(filter(None, map(str.strip, own))) for own in (lines[:at], lines[at:]))
    return cut, above, below


def _named(tree: Tree, page: str, lines: list[str], listener: Listener) -> str:
    entries = (entry for entry in read_entries(parse("\n\n".join(lines))) if entry.leads)
    paths = list(dict.fromkeys(tree.resolver.resolve(page, entry.link)[0] for entry in entries))
    current = [path for path in paths if not is_archived(path)]
    if current and listener is not Listener.AGENT:
        return f"the {'entries' if current[1:] else 'entry'} for {listing(current, 3)}"
    if current:
        return count(len(current), "entry", "entries")
    return count(len(lines), "line") if lines and not paths else ""


def _unheard_pins(workspace: Workspace, plan: Plan) -> Iterator[str]:
    """No agent knows of pins. They work through the brief, which our hook gives."""
    if not any(event.get("decision") == "pinned" for event in plan.events):
        return
    host, owner = workspace.host, owner_of(workspace.tree.dialect)
    ways = {name: way for name, agent in AGENTS.items() if (way := agent.connection(host.account))}
    names = [owner.name] if owner and owner.name in ways else list(ways)
    for launch in (installation(ways[name]).hooks.get("SessionStart") for name in names):
        if (
            launch
            and not launch.missing
            and (launch.tree or host.tree).resolve() == host.tree.resolve()
        ):
            return
    yield (
        "No hook gives an agent pinned notes here, so it will not load by itself. "
        f"`notedesk hook --install {'|'.join(names)}` adds one."
    )
