"""An agent reports a wrong note, or two that contradict each other. No note changes."""

from bisect import bisect_right
from itertools import accumulate

from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.strings import one_line
from notedesk.core.curate.inbox import is_silenced
from notedesk.core.curate.rules.flags import (
    Quote,
    flag_event,
    flag_finding,
    flags,
    line_id,
    rule_for,
    shown_lines,
)
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.pending import author_folder
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard.verdict import screen

_MOST_WAITING = 50
LONGEST_REASON = 300
_SHORTEST_QUOTE, _LONGEST_QUOTE = 10, 1000


def flag_plan(view: AgentView, quoted: list[tuple[str, str]], reason: str) -> Plan:
    """`quoted` has a path and words from it: for the wrong note, and perhaps for one against it."""
    if rule_for([path for path, _ in quoted]) in view.host.settings.disabled_rules:
        raise NotedeskError("Flags are switched off in this tree.", "Tell the person instead.")
    reason, author = _checked(reason), author_folder(view.agent)
    quotes = [_located(view, path, words) for path, words in quoted]
    if quotes[1:] == quotes[:1]:
        raise UsageError("Both quotes are of one line.", "Leave the second out.")
    workspace = Workspace(view.host, view.tree, read_ledger(view.host))
    raised = list(flags(workspace))
    either_way = (
        flag_finding(view.tree, order, reason, author) for order in (quotes, quotes[::-1])
    )
    if {f.id for f in either_way if f}.intersection(f.id for f in raised):
        raise NotedeskError("That is already flagged.", "Leave it to the person.")
    if sum(not is_silenced(workspace, finding) for finding in raised) >= _MOST_WAITING:
        raise NotedeskError(
            f"{_MOST_WAITING} flags already wait for a person.", "Flag more once they are read."
        )
    return Plan(
        f"Flagged {quotes[0].path}",
        events=(flag_event(quotes, reason, author),),
        by=Actor.AGENT,
        bookkeeping=True,
        remark="It waits in a person's inbox, and no note has changed.",
    )


def _checked(reason: str) -> str:
    text = one_line(reason)
    if not 0 < len(text) <= LONGEST_REASON:
        raise UsageError(
            f"A flag needs a reason of up to {LONGEST_REASON} characters.", "Say what is wrong."
        )
    if found := screen(f"{reason}\n{text}").reasons:
        raise NotedeskError(f"The reason holds {', '.join(found)}.", "Leave that out.")
    return text


def _located(view: AgentView, path: str, words: str) -> Quote:
    # Refused before any quote is tried, or guesses would tell what a withheld note says.
    if not (view.tree.has(path) and view.may_have(path)):
        raise NotedeskError(
            f"{path} is not a current note that you are given.",
            "Use a path from the brief or from `candidates`.",
        )
    lines = list(filter(None, map(one_line, shown_lines(view.tree, path))))
    wanted = one_line(words)
    if not (wanted in lines or len(wanted) >= _SHORTEST_QUOTE) or len(wanted) > _LONGEST_QUOTE:
        raise UsageError(
            f"A quote has {_SHORTEST_QUOTE} to {_LONGEST_QUOTE} characters.", "Quote one sentence."
        )
    if wanted in lines:
        return Quote(path, [line_id(wanted)])
    start = " ".join(lines).find(wanted)
    if start < 0:
        raise NotedeskError(f"Those words are not in {path}.", "Read it, and quote it exactly.")
    ends = list(accumulate(len(line) + 1 for line in lines))
    first, last = bisect_right(ends, start), bisect_right(ends, start + len(wanted) - 1)
    return Quote(path, [line_id(line) for line in lines[first : last + 1]])
