"""A limit on connections that those who only hold one open cannot use to lock others out."""

import asyncio
import time

from uvicorn.protocols.http.h11_impl import H11Protocol

MOST_CONNECTIONS = 128


class LimitedProtocol(H11Protocol):
    """At the limit, the oldest connection with no request under way makes room for the newest."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._opened = time.monotonic()
        others = [each for each in self.connections if isinstance(each, LimitedProtocol)]
        idle = sorted((each for each in others if each._is_idle), key=lambda each: each._opened)
        for connection in idle[: max(len(others) + 1 - MOST_CONNECTIONS, 0)]:
            self.connections.discard(connection)
            connection.transport.abort()
        super().connection_made(transport)

    @property
    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete
