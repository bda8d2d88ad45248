"""Where the server listens, and the names by which it may be reached."""

import errno
import ipaddress
import os
import re
import socket
from collections.abc import Collection
from typing import NamedTuple

from notedesk.core.base.errors import NotedeskError, UsageError

_AUTHORITY = re.compile(r"(\[[0-9a-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?", re.ASCII)
_HINTS = {
    errno.EADDRINUSE: "Stop what uses that port, or choose another with --port.",
    errno.EACCES: "Choose a port above 1023.",
}


class ListeningAddress(NamedTuple):
    ip: str
    port: int

    @classmethod
    def resolved(cls, host: str, port: int) -> "ListeningAddress":
        try:
            found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise UsageError(
                f"`{host}` is not an address.", "Give one of this machine's, such as 127.0.0.1."
            ) from None
        # Where `localhost` has both, tunnels and clients more often mean the IPv4 one.
        return cls(min((str(place[0]) for *_, place in found), key=lambda ip: ":" in ip), port)

    @property
    def is_loopback(self) -> bool:
        return _is_loopback(self.ip)

    @property
    def url(self) -> str:
        return (
            f"http://[{self.ip}]:{self.port}" if ":" in self.ip else f"http://{self.ip}:{self.port}"
        )

    def listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.ip else socket.AF_INET
        try:
            return socket.create_server(self, family=family)
        except OSError as error:
            raise NotedeskError(
                f"Could not listen on {self.url}: {os.strerror(error.errno or 0)}.",
                _HINTS.get(error.errno or 0, "Give an address of this machine with --host."),
            ) from None


def host_name(given: str) -> str:
    """As `--allow-host` takes it. A port in it is ignored, as in a request."""
    if authority := _AUTHORITY.fullmatch(given.lower()):
        return authority[1]
    raise UsageError(f"`{given}` is not a host name.", "Give one such as host.docker.internal.")


def is_own_host(header: str, allowed: Collection[str]) -> bool:
    """On any port, because a tunnel's need not be ours."""
    authority = _AUTHORITY.fullmatch(header.lower())
    return bool(authority and (_is_loopback(authority[1]) or authority[1] in allowed))


def is_own_origin(origin: str, host_header: str, allowed: Collection[str]) -> bool:
    """A page on another port of this machine is as foreign as any."""
    scheme, _, authority = origin.lower().partition("://")
    is_same = scheme in ("http", "https") and authority == host_header.lower()
    return is_same and is_own_host(authority, allowed)


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return name == "localhost"
