"""A module for each agent. One that defines `AGENT` is found here, so adding one touches no other."""

import os
from collections.abc import Collection
from importlib import import_module
from pathlib import Path

from notedesk.core.notes.agents.agent import Agent
from notedesk.core.notes.dialects import OF_NO_AGENT, Dialect


def _found() -> dict[str, Agent]:
    files = sorted(os.listdir(os.path.dirname(__file__)))
    names = (file.removesuffix(".py") for file in files if file[0].isalpha())
    modules = (import_module(f"{__name__}.{name}") for name in names)
    return {module.AGENT.name: module.AGENT for module in modules if hasattr(module, "AGENT")}


AGENTS = _found()
_OWNED = (dialect for agent in AGENTS.values() for dialect in agent.dialects)
DIALECTS = (*sorted(_OWNED, key=lambda dialect: dialect.is_a_guess), *OF_NO_AGENT)
BY_NAME = {dialect.name: dialect for dialect in DIALECTS}
INDEX_NAMES = {name.lower() for dialect in DIALECTS for name in dialect.indexes}


def recognise(root: Path, paths: Collection[str]) -> Dialect:
    """With no paths, by where the root is and by the few files that are a dialect's signs."""
    return next(dialect for dialect in DIALECTS if dialect.recognise(root, paths))


def named_by(path: str) -> Agent | None:
    """Whose a file is by its path alone, as for one that is gone: `.claude/…`, `GEMINI.md`."""
    *folders, name = path.split("/")
    for step in (*(folder for folder in folders if folder.startswith(".")), name):
        word = step.lstrip(".").partition(".")[0].lower()
        for agent in AGENTS.values():
            if word == agent.name or agent.skills_folder.startswith(f"{step}/"):
                return agent
    return None


def owner_of(dialect: Dialect) -> Agent | None:
    return next((agent for agent in AGENTS.values() if dialect in agent.dialects), None)
