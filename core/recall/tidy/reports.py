"""The contradictions that the agent reported. One counts only if the notes have both its quotes."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypedDict

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import read_file
from notedesk.core.base.records import parsed, typed
from notedesk.core.base.strings import one_line, shorten
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.flagging import LONGEST_REASON, flag_plan
from notedesk.core.store.apply import apply

_MOST_READ = 100


class _Report(TypedDict):
    path: str
    quote: str
    otherPath: str
    otherQuote: str
    reason: str


class Reported(NamedTuple):
    raised: int
    ignored: int


def raise_reports(view: AgentView, file: Path) -> Reported:
    try:
        reports = parsed(read_file(file) or b"[]", list[object])
    except NotedeskError:
        reports = None
    if reports is None:
        return Reported(0, 1)
    raised = 0
    for report in filter(None, (typed(each, _Report) for each in reports[:_MOST_READ])):
        quoted = [(report["path"], report["quote"]), (report["otherPath"], report["otherQuote"])]
        reason = shorten(one_line(report["reason"]), LONGEST_REASON)
        with suppress(NotedeskError):
            apply(view.host, flag_plan(view, quoted, reason))
            raised += 1
    return Reported(raised, len(reports) - raised)
