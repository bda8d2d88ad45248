"""Every request passes here first, whatever its path: its origin, its token, its rate and its size."""

import asyncio
import json
import time
from collections import defaultdict
from collections.abc import Collection, Mapping
from http import HTTPStatus

from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from notedesk.core.base.errors import NotedeskError
from notedesk.core.notes.settings.host import Host
from notedesk.core.recall.serve.address import is_own_host, is_own_origin
from notedesk.core.recall.serve.failures import ServerError, kept_private, log
from notedesk.core.recall.serve.rate import Rate
from notedesk.core.recall.serve.tokens import Token, token_for
from notedesk.core.text.guard import safe

MCP_PATH = "/mcp"
LARGEST_BODY = 1024 * 1024
FAILURES_A_MINUTE = 20
_BODY_PATIENCE = 30  # seconds


class RefusedError(NotedeskError):
    def __init__(
        self, status: HTTPStatus, message: str, hint: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message, hint)
        self.status, self.headers = status, headers


def json_response(
    value: object, status: int = HTTPStatus.OK, headers: Mapping[str, str] | None = None
) -> Response:
    headers = {"Cache-Control": "no-store", **(headers or {})}
    return Response(json.dumps(value) + "\n", status, headers, "application/json")


def error_response(
    error: NotedeskError, status: int, headers: Mapping[str, str] | None = None
) -> Response:
    return json_response({"error": safe(error.message), "hint": safe(error.hint)}, status, headers)


def _rpc_error_response(
    error: NotedeskError, status: int, headers: Mapping[str, str] | None = None
) -> Response:
    """An MCP client shows only this form. The id is null where the request was not read."""
    fields = {"code": status, "message": safe(str(error))}
    return json_response({"jsonrpc": "2.0", "id": None, "error": fields}, status, headers)


def token_of(request: Request) -> Token:
    token: Token = request.state.token
    return token


class Gate:
    def __init__(
        self, app: ASGIApp, host: Host, allowed_hosts: Collection[str], is_loopback: bool
    ) -> None:
        self._app, self._host, self._allowed_hosts = app, host, allowed_hosts
        # Off loopback we cannot know the names that lead here, unless we are told.
        self._checks_host = is_loopback or bool(allowed_hosts)
        self._rates: dict[str, Rate] = defaultdict(lambda: Rate(host.settings.serve_rate))
        # One count for all strangers. A good token never meets it, so they can lock nobody out.
        self._failures = Rate(FAILURES_A_MINUTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        # The router would redirect, and to plain HTTP even where a proxy gives TLS.
        scope = {**scope, "path": scope["path"].rstrip("/") or "/"}
        refusal = _rpc_error_response if scope["path"] == MCP_PATH else error_response
        try:
            body = await self._admit(Request(scope, receive))
        except RefusedError as error:
            await refusal(error, error.status, error.headers)(scope, receive, send)
        except ServerError as error:
            await refusal(error, HTTPStatus.INTERNAL_SERVER_ERROR)(scope, receive, send)
        except ClientDisconnect:
            pass
        else:
            await self._app(scope, _replaying(body, receive), send)

    async def _admit(self, request: Request) -> bytes:
        self._check_origin(request)
        token = await self._authenticate(request)
        _require_no_wait(self._rates[token.name], "This token has made too many requests.")
        body = await _read_body(request)
        # Again, or a slow body would outlast its token.
        request.state.token = await self._authenticate(request)
        return body

    def _check_origin(self, request: Request) -> None:
        host = request.headers.get("host", "")
        if self._checks_host and not is_own_host(host, self._allowed_hosts):
            raise RefusedError(
                HTTPStatus.MISDIRECTED_REQUEST,
                "This server does not answer to that host name.",
                "Use localhost, or start it with --allow-host NAME.",
            )
        origins = request.headers.getlist("origin")
        if not all(is_own_origin(origin, host, self._allowed_hosts) for origin in origins):
            raise RefusedError(
                HTTPStatus.FORBIDDEN, "Requests from web pages are refused.", "Send no Origin."
            )

    async def _authenticate(self, request: Request) -> Token:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            # asyncio's threads are not the tools', so busy tools hold up no answer here.
            with kept_private():
                if token := await asyncio.to_thread(token_for, self._host, secret.strip()):
                    return token
        _require_no_wait(self._failures, "Too many requests came without a valid token.")
        log.warning("Refused a request without a valid token, from %s.", _peer(request))
        raise RefusedError(
            HTTPStatus.UNAUTHORIZED,
            "The token is missing, wrong or revoked.",
            "Send `Authorization: Bearer TOKEN`. `notedesk token add` makes one.",
            {"WWW-Authenticate": 'Bearer realm="notedesk"'},
        )


def _peer(request: Request) -> str:
    return request.client.host if request.client else "an unknown address"


def _require_no_wait(rate: Rate, message: str) -> None:
    if seconds := rate.wait(time.monotonic()):
        raise RefusedError(
            HTTPStatus.TOO_MANY_REQUESTS,
            message,
            f"Try again in {seconds} s.",
            {"Retry-After": str(seconds)},
        )


async def _read_body(request: Request) -> bytes:
    too_large = RefusedError(
        HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
        f"The request is larger than {LARGEST_BODY // 1024} KiB.",
        "Send less.",
    )
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(_BODY_PATIENCE):
            async for chunk in request.stream():  # a chunked one declares no length
                body += chunk
                if len(body) > LARGEST_BODY:
                    raise too_large
    except TimeoutError:
        raise RefusedError(
            HTTPStatus.REQUEST_TIMEOUT,
            "The request took too long to arrive.",
            "Try again.",
            {"Connection": "close"},
        ) from None
    return bytes(body)


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay
