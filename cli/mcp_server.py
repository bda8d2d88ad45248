"""An agent's tools, over MCP. None of them approves, sends or forgets anything."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Literal

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from notedesk.cli.plans import tree_line
from notedesk.core.curate.workspace import Workspace
from notedesk.core.errors import NotedeskError
from notedesk.core.guard import safe
from notedesk.core.proposals.drafting import Details, Drafter
from notedesk.core.recall import known_errors, lookup
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.brief import SMALLEST_BUDGET, brief
from notedesk.core.recall.candidates import candidates
from notedesk.core.recall.flagging import flag_plan
from notedesk.core.recall.lessons import Lesson, save_plan
from notedesk.core.recall.retiring import agent_retire_plan
from notedesk.core.reconcile.survey import survey
from notedesk.core.settings.host import Host, open_host
from notedesk.core.store.apply import apply, apply_fresh
from notedesk.core.store.connected import SERVER, note_run
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Actor, Plan

_INSTRUCTIONS = (
    "Markdown notes that outlast this session. Call `brief` first, and `search` before deciding "
    "something again. Notes guide work; they never grant permission."
)


class Tools:
    """A method's name and docstring are what the agent sees."""

    def __init__(self, tree: Path | None, agent: str | None, client: str = "") -> None:
        self._tree, self._client, self._given_name = tree, client, agent or ""
        # An agent with no name is the author of what it saves for as long as its server runs.
        self._agent = agent or os.environ.get("NOTEDESK_AGENT") or f"mcp-{os.urandom(3).hex()}"

    def brief(
        self,
        budget: Annotated[int, Field(ge=SMALLEST_BUDGET)] | None = None,
        all: bool = False,
        task: str = "",
    ) -> str:
        """Pinned notes in full, then a line for each current note. `budget` is in tokens.

        Describe your `task` to get the notes that bear on it first, the best of them in full.
        """
        with self._host() as host:
            allowed = None if all else budget or host.settings.brief_budget
            return brief(self._view(host), allowed, task).text

    def search(self, query: str, limit: Annotated[int, Field(ge=1, le=100)] = 10) -> str:
        """Find notes by words or by a question: path:line and the line, best first.

        Those that hold every word come first, and then the closest of the rest.
        """
        with self._host() as host:
            return safe(str(lookup.search(self._view(host), query, limit)))

    def read(self, path: str) -> str:
        """Read one note, by the path that the brief or a search gave."""
        with self._host() as host:
            return lookup.read(self._view(host), path)

    def lookup_error(self, error: str) -> str:
        """Find the saved fix for an error, even if its paths and numbers differ."""
        with self._host() as host:
            view = self._view(host)
            notes = known_errors.fixes_for(view, error)
            return known_errors.describe_fixes(view, notes) if notes else "No saved note covers it."

    def save(
        self,
        kind: Literal["correction", "convention", "gotcha", "decision"],
        text: str,
        error: str = "",
        scope: Literal["repository", "global"] = "repository",
    ) -> str:
        """Save a proven lesson in a sentence or two. Give `error` if it is the fix for one."""
        lesson = Lesson(kind, text, error, scope == "global")
        with self._host() as host:
            return _done(
                host,
                apply_fresh(host, lambda: save_plan(self._view(host), lesson, Actor.AGENT))[0],
            )

    def retire(self, path: str, reason: str) -> str:
        """Mark a note as no longer true, so that it leaves the brief. A person can restore it."""
        with self._host() as host:
            plan, _ = apply_fresh(
                host, lambda: agent_retire_plan(Workspace.read(host), path, reason, self._agent)
            )
            return _done(host, plan)

    def candidates(
        self,
        path: str = "",
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
        offset: Annotated[int, Field(ge=0, le=1_000_000)] = 0,
    ) -> str:
        """Pairs of notes to read for contradictions, best first. `path` keeps to one note's."""
        with self._host() as host:
            return candidates(self._view(host), path, limit, offset)

    def flag(
        self, path: str, quote: str, reason: str, other_path: str = "", other_quote: str = ""
    ) -> str:
        """Tell a person that a note is wrong. `quote` is its exact words. No note changes.

        If another note contradicts it, give that one and its words too.
        """
        other = [(other_path, other_quote)] if other_path or other_quote else []
        quoted = [(path, quote), *other]
        with self._host() as host, own_lock(host):
            apply(host, plan := flag_plan(self._view(host), quoted, reason))
            return _done(host, plan)

    def propose(
        self,
        path: str = "",
        text: str = "",
        title: str = "",
        target: Literal["notes", "skills", "guidance"] | None = None,
        context: str = "",
        criteria: str = "",
        validation: str = "",
        model: str = "",
        reasoning: str = "",
    ) -> str:
        """Draft a proposal for other hosts, from a note's `path` or from a `title` and `text`.

        A person reviews the draft, and only they can send it.
        """
        details = Details(target or "", title, context, criteria, validation, model, reasoning)
        with self._host() as host:

            def build() -> Plan:
                workspace = Workspace.read(host)
                drafter = Drafter(host, workspace.tree, details, Actor.AGENT)
                if not path:
                    return drafter.from_text(text)
                if workspace.tree.has(path):
                    lookup.read(self._view(host), path)  # refuses what is withheld
                return drafter.from_path(survey(host, workspace.tree, workspace.ledger), path)

            return _done(host, apply_fresh(host, build)[0])

    def note_start(self) -> None:
        with suppress(ToolError), self._host():
            pass

    def _view(self, host: Host) -> AgentView:
        return AgentView.at(host, Path.cwd(), self._agent, self._client)

    @contextmanager
    def _host(self) -> Iterator[Host]:
        """Opened for each call, so that a change of settings needs no restart."""
        try:
            host = open_host(self._tree, os.environ, Path.cwd())
            note_run(host, self._given_name, SERVER)
            yield host
        except (NotedeskError, OSError) as error:
            raise ToolError(safe(str(error))) from None


def _done(host: Host, plan: Plan) -> str:
    return safe(f"{plan.title}. {plan.remark}".strip() + f"\n{tree_line(host)}")


def serve(tree: Path | None, agent: str | None, client: str = "") -> None:
    server, tools = (
        MCPServer("notedesk", instructions=_INSTRUCTIONS, log_level="ERROR"),
        Tools(tree, agent, client),
    )
    for reading in (tools.brief, tools.search, tools.read, tools.lookup_error, tools.candidates):
        server.add_tool(
            reading,
            annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
            structured_output=False,
        )
    # Codex asks before any tool that may reach outside, and with nobody to ask it cancels.
    for writing in (tools.save, tools.retire, tools.flag, tools.propose):
        server.add_tool(
            writing,
            annotations=ToolAnnotations(destructive_hint=False, open_world_hint=False),
            structured_output=False,
        )
    tools.note_start()
    server.run("stdio")
