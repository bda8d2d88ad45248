"""The tools and the list of notes over HTTP, for an agent that holds a token."""

import gc
import inspect
import json
import signal
import socket
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any, TypedDict

import uvicorn
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.transport_security import TransportSecuritySettings
from pydantic import Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from notedesk.cli.mcp_tools import INSTRUCTIONS, Tool, Tools, ToolServer, add_tools
from notedesk.core.base.errors import NotedeskError, UsageError
from notedesk.core.base.records import typed
from notedesk.core.notes.settings.host import Host, open_host
from notedesk.core.recall.serve.connections import MOST_CONNECTIONS, LimitedProtocol
from notedesk.core.recall.serve.failures import kept_private, require_served_tree, told_discreetly
from notedesk.core.recall.serve.gate import MCP_PATH, Gate, error_response, json_response, token_of
from notedesk.core.recall.serve.note_list import note_list
from notedesk.core.recall.serve.remote_view import RemoteView
from notedesk.core.recall.serve.scope import OutOfScopeError
from notedesk.core.recall.serve.tokens import Token
from notedesk.core.text.guard import safe

_NAMING = " Give each tool your repository as `repo`, unless your token is for just one."
_Repo = Annotated[str, Field(description="Your repository: host/owner/name, or its remote's URL.")]
_BODY_HINT = 'Send {"repo": "host/owner/name"}.'
_LAST_REQUESTS = 10  # seconds that they get to finish


@dataclass(frozen=True)
class RemoteCaller:
    """Its name is its token's, and its repository is the one that it names."""

    served: Host
    token: Token
    repository: str | None

    @contextmanager
    def host(self) -> Iterator[Host]:
        with kept_private():
            require_served_tree(self.served)
            host = open_host(self.served.tree, self.served.environment, Path("/"))
        yield host

    def view(self, host: Host) -> RemoteView:
        with kept_private():
            return RemoteView.of(host, self.token, self.repository)

    def destination(self, host: Host) -> str:
        return ""


def application(host: Host, allowed_hosts: Collection[str], is_loopback: bool) -> ASGIApp:
    # With no sessions and no open streams, nothing outlives the request that showed a token.
    server = ToolServer(INSTRUCTIONS + _NAMING, log_level=None, subscriptions=False)
    add_tools(server, partial(_for_any_token, host))
    app = server.streamable_http_app(
        streamable_http_path=MCP_PATH,
        stateless_http=True,
        json_response=True,
        # The gate checks Host and Origin, and for every path.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )

    async def sync(request: Request) -> Response:
        return await run_in_threadpool(_sync, host, token_of(request), await request.body())

    app.add_route("/agents/me/sync", sync, methods=["POST"])
    return Gate(app, host, allowed_hosts, is_loopback)


def run(app: ASGIApp, listener: socket.socket, announce: Callable[[], None]) -> None:
    """Until Ctrl+C or SIGTERM."""
    config = uvicorn.Config(
        app,
        http=LimitedProtocol,
        limit_concurrency=MOST_CONNECTIONS + 1,  # it counts the one that it refuses
        backlog=MOST_CONNECTIONS,
        ws="none",
        log_config=None,
        log_level="error",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_LAST_REQUESTS,
    )
    server = uvicorn.Server(config)
    # uvicorn raises the signal again once it has stopped, which would make a clean end a failure.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, server.handle_exit)
    gc.freeze()  # keeps the collection after each request short
    announce()
    server.run([listener])


def _for_any_token(host: Host, tool: Tool) -> Tool:
    """The tool with one more argument, `repo`. The SDK runs it in a thread."""

    def call(mcp: Context[Any, Request], repo: str = "", **arguments: object) -> str:
        request = mcp.request_context.request
        assert request is not None
        try:
            with _answering(host, token_of(request), repo, *arguments.values()) as caller:
                return tool(Tools(caller), **arguments)
        except NotedeskError as error:
            raise ToolError(safe(str(error))) from None

    _, *own = inspect.signature(tool).parameters.values()
    keyword = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY)
    added = [keyword("repo", default="", annotation=_Repo), keyword("mcp", annotation=Context)]
    call.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    call.__name__, call.__doc__ = tool.__name__, tool.__doc__
    return call


def _sync(host: Host, token: Token, body: bytes) -> Response:
    try:
        with _answering(host, token, _repo_in(body)) as caller, caller.host() as fresh:
            notes = note_list(caller.view(fresh))
        return json_response({"agent": token.name, "repo": caller.repository, "notes": notes})
    except UsageError as error:
        return error_response(error, HTTPStatus.BAD_REQUEST)
    except OutOfScopeError as error:
        return error_response(error, HTTPStatus.FORBIDDEN)
    except NotedeskError as error:
        return error_response(error, HTTPStatus.INTERNAL_SERVER_ERROR)


class _Asked(TypedDict):
    repo: str


def _repo_in(body: bytes) -> str:
    try:
        asked = typed(json.loads(body), _Asked)
    except (ValueError, RecursionError):
        raise UsageError("The request is not JSON.", _BODY_HINT) from None
    if not (asked and asked["repo"]):
        raise UsageError("The request names no repository.", _BODY_HINT)
    return asked["repo"]


@contextmanager
def _answering(host: Host, token: Token, repo: str, *arguments: object) -> Iterator[RemoteCaller]:
    caller = RemoteCaller(host, token, token.repository_for(repo))
    try:
        with told_discreetly(arguments):
            yield caller
    finally:
        gc.collect()  # a reading of the tree has cycles, and holds the index open until they go
