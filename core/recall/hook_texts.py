"""What the hooks tell an agent from its notes. Each is empty where there is nothing to say."""

from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.brief import BYTES_PER_TOKEN, CAUTION, brief, line_for
from notedesk.core.recall.known_errors import answer_for, fixes_for
from notedesk.core.recall.relevance import clearly_about
from notedesk.core.recall.session_log import SessionLog
from notedesk.core.text.guard import safe


def at_start(view: AgentView, most_bytes: int, log: SessionLog) -> str:
    log.start()
    return brief(view, min(view.host.settings.brief_budget, most_bytes // BYTES_PER_TOKEN)).text


def for_request(view: AgentView, request: str, log: SessionLog) -> str:
    fixes = [note.path for note in fixes_for(view, request) if view.tree.has(note.path)]
    paths = log.take_unnamed(list(dict.fromkeys([*fixes[:1], *clearly_about(view, request)])))
    opening = safe(f"Notes in {view.host.tree} that may bear on this request. {CAUTION}\n")
    return opening + "".join(line_for(view, path) for path in paths) if paths else ""


def after_failure(view: AgentView, command: str, output: str, log: SessionLog) -> str:
    answer = answer_for(view, output)
    if not answer.is_saved:  # whatever the pool says, the agent is asked for what worked here
        log.add_failure(command, output)
    return answer.text
