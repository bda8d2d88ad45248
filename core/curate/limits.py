"""How much of a page its agent loads."""

import os
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.agents import owner_of
from notedesk.core.notes.agents.agent import Agent
from notedesk.core.notes.agents.prompt import Limit
from notedesk.core.store.workspace import Workspace


class PageLimit(NamedTuple):
    limit: Limit
    agent: Agent | None


def limits_in(workspace: Workspace) -> dict[str, PageLimit]:
    """For each page that has one. Of several agents' limits, the one that it is nearest to."""
    host, tree, owner = workspace.host, workspace.tree, owner_of(workspace.tree.dialect)
    if host.instructions is not None:
        uses = {name: each.uses for name, each in host.instructions.items()}
    elif tree.main_index and (limits := tree.dialect.index_limits):
        return {tree.main_index: PageLimit(limits.limit, owner)} if limits.limit else {}
    else:
        start = (owner.start_folder(tree.root) if owner else None) or host.home
        parts = [(owner, part) for part in owner.prompt(host.account, start)] if owner else []
        uses = {os.path.relpath(part.file, tree.root): [(agent, part)] for agent, part in parts}
    found = {}
    for name, own in uses.items():
        known = [PageLimit(part.limit, agent) for agent, part in own if part.limit]
        if known and tree.has(name):
            text = tree.text(name)
            found[name] = max(known, key=lambda each: each.limit.share_of(text))
    return found


def limit_of(workspace: Workspace, page: str) -> PageLimit:
    if found := limits_in(workspace).get(page):
        return found
    raise NotedeskError(
        f"No agent is known to load {page} up to a limit.",
        "`notedesk loads` shows what each loads.",
    )
