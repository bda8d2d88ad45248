"""What a remote agent is told of a failure. The server's own troubles go only to its log."""

import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from notedesk.core.base.errors import DamagedError, NotedeskError, TreeError
from notedesk.core.base.git.run import GitError
from notedesk.core.notes.settings.host import Host
from notedesk.core.text.guard import safe

log = logging.getLogger("notedesk.serve")

_PLACE = re.compile(r"""(?<![\w.-])(?:~?/|\w+://)[^\s'"`)]*[^\s'"`).,:;]""")


class ServerError(NotedeskError):
    def __init__(self) -> None:
        super().__init__("The server could not do that.", "Ask its owner to look at its log.")


def require_served_tree(host: Host) -> None:
    """A maintainer's host opens without its folder. Served, that would say that no note holds."""
    if not host.tree.is_dir():
        raise TreeError(
            f"The tree {host.tree} is not there.",
            "If it was moved, move it back or serve it where it is now. If it is new, make the folder.",
        )


@contextmanager
def kept_private() -> Iterator[None]:
    """For work whose failure is never the request's fault."""
    try:
        yield
    except (NotedeskError, OSError) as error:
        raise _logged(error) from None


@contextmanager
def told_discreetly(arguments: Iterable[object]) -> Iterator[None]:
    """A refusal passes, unless it names a place that is not from the request's own `arguments`."""
    try:
        yield
    except (OSError, GitError, DamagedError, TreeError) as error:
        raise _logged(error) from None
    except NotedeskError as error:
        asked = " ".join(map(str, arguments))
        if any(place not in asked for place in _PLACE.findall(str(error))):
            raise _logged(error) from None
        raise


def _logged(error: Exception) -> ServerError:
    log.error("error: %s", safe(str(error)))
    return ServerError()
