"""What agents have reported. A flag is an event in the ledger, which has no text of any note."""

from collections.abc import Iterator
from typing import NamedTuple

from notedesk.core.base.hashing import short_id
from notedesk.core.base.records import typed
from notedesk.core.base.strings import one_line
from notedesk.core.curate.comparing import quoted_line
from notedesk.core.curate.finding import Finding
from notedesk.core.curate.rule import Rule
from notedesk.core.curate.rules.supersession import link_remedies
from notedesk.core.notes.tree import Tree
from notedesk.core.store import events
from notedesk.core.store.events import Event
from notedesk.core.store.items import Group
from notedesk.core.store.ledger import Ledger
from notedesk.core.store.plan import EventFields
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.guard.secrets import mask_secrets
from notedesk.core.text.guard.verdict import screen

FLAG = "agent-flag"

_FLAGGED = "flagged"


class Quote(NamedTuple):
    path: str
    lines: list[str]  # the `line_id` of each line that it touches


def line_id(line: str) -> str:
    return short_id(one_line(line))


def shown_lines(tree: Tree, path: str) -> list[str]:
    return mask_secrets(tree.text(path)).split("\n")


def rule_for(paths: list[str]) -> str:
    return CONTRADICTION.name if len(set(paths)) > 1 else FLAG


def flag_event(quotes: list[Quote], reason: str, author: str) -> EventFields:
    """The first quote is of the note that is wrong. A second is of one that contradicts it."""
    return events.curation(FLAG, quotes[0].path, _FLAGGED, reason, author=author, quotes=quotes)


def flags(workspace: Workspace) -> Iterator[Finding]:
    ledger = workspace.ledger
    raised = (e for said in ledger.curation.values() for e in said if e.decision == _FLAGGED)
    found = (_finding(workspace, e) for e in raised if e.target == FLAG and ledger.stands(e))
    yield from {finding.id: finding for finding in found if finding}.values()


def flag_finding(tree: Tree, quotes: list[Quote], reason: str, author: str) -> Finding | None:
    """None once a quoted line is gone, or its note has ended."""
    lines = [_line_of(tree, quote) for quote in quotes]
    if not all(lines):
        return None
    path, target = quotes[0].path, quotes[1].path if len(quotes) > 1 else None
    message = f"The agent {author} flags {quoted_line(tree, path, lines[0])}"
    if target:
        message += f", against {target}:{lines[1]} {quoted_line(tree, target, lines[1])}"
    can_link = target and target != path
    return Finding(
        rule_for([quote.path for quote in quotes]),
        "suggestion",
        path,
        lines[0],
        f"{message}. Its reason: {reason}",
        target=target,
        brief=f"by {author}",
        remedies=link_remedies(path, str(target), "supersedes it by the other") if can_link else (),
        other_line=lines[1] if target else 0,
        known_as=FLAG,
        mark=" ".join(line for quote in quotes for line in quote.lines),
    )


def _finding(workspace: Workspace, event: Event) -> Finding | None:
    """Other programs write to the ledger too, so nothing in it is taken on trust."""
    stored = typed(event.own.get("quotes"), list[tuple[str, list[str]]])
    author = one_line(str(event.own.get("author")))[:60]
    if not stored:
        return None
    quotes = [Quote(_path_now(workspace.ledger, path, event.line), ids) for path, ids in stored[:2]]
    finding = flag_finding(workspace.tree, quotes, event.rationale, author)
    return finding if finding and not screen(f"{author}\n{event.rationale}").reasons else None


def _line_of(tree: Tree, quote: Quote) -> int:
    if not (quote.lines and tree.has(quote.path) and tree.is_current(quote.path)):
        return 0
    numbered = [
        (n, line_id(x)) for n, x in enumerate(shown_lines(tree, quote.path), 1) if x.strip()
    ]
    ids, length = [key for _, key in numbered], len(quote.lines)
    return next(
        (n for at, (n, _) in enumerate(numbered) if ids[at : at + length] == quote.lines), 0
    )


def _path_now(ledger: Ledger, path: str, since: int) -> str:
    moves = (
        (e.line, e.path, new)
        for new, found in ledger.renames.items()
        for e in found
        if ledger.stands(e)
    )
    for line, old, new in sorted(moves):
        if line > since and old == path:
            path = new
    return path


AGENT_FLAG = Rule(
    "agent-flag",
    "suggestion",
    flags,
    finds="A note that an agent [reported as wrong](agents.md#asking-an-agent-to-look)",
    cures="Edit it",
    word="reported",
    harm=Group.WARNING,
)
CONTRADICTION = Rule(
    "contradiction",
    "suggestion",
    flags,
    finds="Two notes that an agent [reported as at odds](agents.md#asking-an-agent-to-look)",
    cures="Supersede or combine",
    word="at odds",
    harm=Group.WARNING,
)
