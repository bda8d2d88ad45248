"""Which version of an agent is installed. It is read from where its program lies, never by running it."""

import os
import shutil
from pathlib import Path

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.config import read_config

_VERSION = lazy(r"\d{1,9}\.\d{1,9}\.\d{1,9}(?:-(?:alpha|beta|rc|preview|nightly)[\w.]{0,40})?")
_NEAR = 4  # steps of its path


def installed_version(agent: Agent, account: Account) -> str | None:
    """None where it is not on the PATH, and empty where its place does not tell."""
    found = shutil.which(agent.name, path=account.environment.get("PATH", ""))
    if not found:
        return None
    program = Path(os.path.realpath(found))
    for place in (program, *program.parents)[:_NEAR]:
        package = read_config(place / "package.json")
        if package.get("bin", agent.name):  # npm's
            version = _VERSION.match(package.text("version"))
        else:  # its own installer's or Homebrew's, such as claude/versions/1.2.3
            is_its_own = any(agent.name in step for step in place.parts[-4:-1])
            version = _VERSION.match(place.name) if is_its_own else None
        if version:
            return version[0]
    return ""
