"""A file for each agent. One that defines `AGENT` is found here, so adding one touches no other."""

import os
from importlib import import_module

from notedesk.core.agents.agent import Agent


def _found() -> dict[str, Agent]:
    files = sorted(os.listdir(os.path.dirname(__file__)))
    names = (file[:-3] for file in files if file.endswith(".py") and not file.startswith("_"))
    modules = (import_module(f"{__name__}.{name}") for name in names)
    return {module.AGENT.name: module.AGENT for module in modules if hasattr(module, "AGENT")}


AGENTS = _found()
