"""Whether transcripts are to be read, told without importing any reader."""

import os

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.state_folder import Stored
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.settings.host import Host
from notedesk.core.store.plan import Actor, actor_of


def has_transcripts(host: Host) -> bool:
    """Or counts from some that are gone."""
    places = (agent.transcripts(host.account) for agent in AGENTS.values())
    return not _refusal(host) and any(
        map(os.path.exists, (*filter(None, places), host.state / Stored.SESSIONS))
    )


def require_transcripts(host: Host) -> None:
    if refusal := _refusal(host):
        raise refusal


def _refusal(host: Host) -> NotedeskError | None:
    if not host.settings.transcripts:
        return NotedeskError("Reading transcripts is turned off.", "The setting is `transcripts`.")
    variables = [agent.shell_variable for agent in AGENTS.values()]
    # It is all that an older Claude Code sets, but an editor's terminal may have it too.
    variables += [] if os.isatty(0) else ["CLAUDECODE"]
    is_in_a_session = next(filter(host.environment.get, variables), None)
    if is_in_a_session or actor_of(host.environment) is not Actor.PERSON:
        sign = f", since {is_in_a_session} is set" if is_in_a_session else ""
        return NotedeskError(
            f"Transcripts are shown only to a person, and this seems to be an agent{sign}.",
            "Run it in a terminal of your own.",
        )
    return None
