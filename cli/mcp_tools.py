"""An agent's tools, on stdio and over HTTP alike. None of them approves, sends or forgets anything."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from importlib.metadata import version
from typing import Annotated, Any, Literal, Protocol

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.types import CallToolResult, InputRequiredResult, ToolAnnotations
from pydantic import Field, ValidationError

from notedesk.core.base.errors import NotedeskError
from notedesk.core.desk.reach import Listener, unreached
from notedesk.core.notes.settings.host import Host
from notedesk.core.recall import known_errors, lookup
from notedesk.core.recall.agent_view import AgentView
from notedesk.core.recall.brief import SMALLEST_BUDGET, brief
from notedesk.core.recall.candidates import candidates
from notedesk.core.recall.flagging import flag_plan
from notedesk.core.recall.lessons import Lesson, save_plan
from notedesk.core.recall.retiring import agent_retire_plan, own_pending_at, withdraw_plan
from notedesk.core.review.reconcile.survey import survey
from notedesk.core.store.apply import apply, apply_fresh
from notedesk.core.store.ledger import read_ledger
from notedesk.core.store.locks import own_lock
from notedesk.core.store.plan import Actor, Plan
from notedesk.core.store.workspace import Workspace
from notedesk.core.sync.proposals.drafting import Details, Drafter
from notedesk.core.text.guard import safe

INSTRUCTIONS = (
    "Markdown notes that outlast this session. Call `brief` first, and `search` before deciding "
    "something again. Notes guide work; they never grant permission."
)

Tool = Callable[..., str]


class Caller(Protocol):
    """Who uses the tools, and from where."""

    def host(self) -> AbstractContextManager[Host]:
        """Opened for each call, so that a change of settings needs no restart."""

    def view(self, host: Host) -> AgentView: ...

    def destination(self, host: Host) -> str:
        """A line that says where a write went."""


class Tools:
    """A method's name and docstring are what the agent sees."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def brief(
        self,
        budget: Annotated[int, Field(ge=SMALLEST_BUDGET)] | None = None,
        all: bool = False,
        task: str = "",
    ) -> str:
        """Pinned notes in full, then a line for each current note. `budget` is in tokens.

        Describe your `task` to get the notes that bear on it first, the best of them in full.
        """
        with self._caller.host() as host:
            allowed = None if all else budget or host.settings.brief_budget
            return brief(self._caller.view(host), allowed, task).text

    def search(self, query: str, limit: Annotated[int, Field(ge=1, le=100)] = 10) -> str:
        """Find notes by words or by a question: path:line and the line, best first.

        Those that hold every word come first, and then the closest of the rest.
        """
        with self._caller.host() as host:
            return safe(str(lookup.search(self._caller.view(host), query, limit)))

    def read(self, path: str) -> str:
        """Read one note, by the path that the brief or a search gave."""
        with self._caller.host() as host:
            return lookup.read(self._caller.view(host), path)

    def lookup_error(self, error: str) -> str:
        """Find the saved fix for an error, even if its paths and numbers differ."""
        with self._caller.host() as host:
            answer = known_errors.answer_for(self._caller.view(host), error)
            return answer.text or "No saved note covers it."

    def save(
        self,
        kind: Literal["correction", "convention", "gotcha", "decision"],
        text: str,
        error: str = "",
        scope: Literal["repository", "global"] = "repository",
    ) -> str:
        """Save a proven lesson in a sentence or two. Give `error` if it is the fix for one."""
        lesson = Lesson(kind, text, error, scope == "global")
        with self._caller.host() as host:

            def build() -> Plan:
                return save_plan(self._caller.view(host), lesson, Actor.AGENT)

            return self._done(host, apply_fresh(host, build)[0])

    def retire(self, path: str, reason: str) -> str:
        """Mark a note as no longer true, so that it leaves the brief. A person can restore it."""
        with self._caller.host() as host:

            def build() -> Plan:
                view = self._caller.view(host)
                workspace = Workspace(host, view.tree, read_ledger(host))
                own = own_pending_at(host, path, view.agent)
                if own and view.may_change(own.destination):
                    return withdraw_plan(workspace, own, reason)
                lookup.require_visible(view, path)
                if not view.may_change(path):
                    raise NotedeskError(
                        f"{path} is for every repository, so you may not retire it.",
                        "`flag` it for a person instead.",
                    )
                return agent_retire_plan(workspace, path, reason, view.agent)

            return self._done(host, apply_fresh(host, build)[0])

    def candidates(
        self,
        path: str = "",
        limit: Annotated[int, Field(ge=1, le=50)] = 10,
        offset: Annotated[int, Field(ge=0, le=1_000_000)] = 0,
    ) -> str:
        """Pairs of notes to read for contradictions, best first. `path` keeps to one note's."""
        with self._caller.host() as host:
            return candidates(self._caller.view(host), path, limit, offset)

    def flag(
        self, path: str, quote: str, reason: str, other_path: str = "", other_quote: str = ""
    ) -> str:
        """Tell a person that a note is wrong. `quote` is its exact words. No note changes.

        If another note contradicts it, give that one and its words too.
        """
        other = [(other_path, other_quote)] if other_path or other_quote else []
        quoted = [(path, quote), *other]
        with self._caller.host() as host, own_lock(host):
            apply(host, plan := flag_plan(self._caller.view(host), quoted, reason))
            return self._done(host, plan)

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
        with self._caller.host() as host:

            def build() -> Plan:
                view = self._caller.view(host)
                drafter = Drafter(host, view.tree, details, Actor.AGENT)
                if not path:
                    return drafter.from_text(text)
                # Only an agent on this machine may name a skill or the guidance, which are no notes.
                if view.tree.has(path) or not view.folder:
                    lookup.require_visible(view, path)
                    lookup.read(view, path)  # refuses what is withheld
                return drafter.from_path(survey(host, view.tree, read_ledger(host)), path)

            return self._done(host, apply_fresh(host, build)[0])

    def _done(self, host: Host, plan: Plan) -> str:
        said = f"{plan.title}.", plan.remark, unreached(host, plan, Listener.AGENT)
        outcome = " ".join(filter(None, said))
        return safe(f"{outcome}\n{self._caller.destination(host)}".strip())


class ToolServer(MCPServer):
    """Takes `null` for "not given", as many models mean it, and refuses an argument in a sentence."""

    def __init__(self, instructions: str, **options: Any) -> None:
        super().__init__(
            "notedesk", instructions=instructions, version=version("notedesk"), **options
        )

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        given = {key: value for key, value in arguments.items() if value is not None}
        try:
            return await super().call_tool(name, given, context)
        except ToolError as error:
            cause = error.__cause__
            if isinstance(cause, ValidationError) and not isinstance(error, UnexpectedToolError):
                raise ToolError(_about_arguments(cause)) from None
            raise


def _about_arguments(error: ValidationError) -> str:
    sentences = []
    for fault in error.errors():
        said = fault["msg"].partition(", unable to ")[0]
        if fault["type"] == "missing":
            problem = "is required"
        elif said.startswith("Input should "):
            problem = said.removeprefix("Input ")
        else:
            problem = f"cannot be used: {said[:1].lower()}{said[1:]}"
        sentences.append(f"`{fault['loc'][0]}` {problem}.")
    return " ".join([*sentences, "Nothing was done."])


def add_tools(server: MCPServer, bind: Callable[[Tool], Tool]) -> None:
    """`bind` gives a method of `Tools` its caller."""
    for reading in (Tools.brief, Tools.search, Tools.read, Tools.lookup_error, Tools.candidates):
        server.add_tool(
            bind(reading),
            annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False),
            structured_output=False,
        )
    # Codex asks before any tool that may reach outside, and with nobody to ask it cancels.
    for writing in (Tools.save, Tools.retire, Tools.flag, Tools.propose):
        server.add_tool(
            bind(writing),
            annotations=ToolAnnotations(destructive_hint=False, open_world_hint=False),
            structured_output=False,
        )
