"""How much of a page its agent loads."""

import os
from typing import NamedTuple

from notedesk.core.notes.agents import AGENTS, codex, owner_of
from notedesk.core.notes.agents.agent import Agent
from notedesk.core.notes.budget import Limit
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
        if tree.has("AGENTS.md") and not (host.project or "AGENTS.md" in uses):
            uses["AGENTS.md"] = [
                (AGENTS["codex"], codex.alone(host.account, tree.root / "AGENTS.md"))
            ]
    found = {}
    for name, own in uses.items():
        known = [PageLimit(part.limit, agent) for agent, part in own if part.limit]
        if known and tree.has(name):
            text = tree.text(name)
            found[name] = max(known, key=lambda each: each.limit.share_of(text))
    return found
