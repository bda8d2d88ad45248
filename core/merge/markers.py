"""Conflict markers: one way to write a conflict down, for editors and for git."""

import re
from typing import NamedTuple

from notedesk.core.merge.model import Hunk

_MARKER = re.compile(r"(?m)^(?:<{7,}|>{7,}|\|{7,})(?: .*)?$")


class Markers(NamedTuple):
    local: str = "Local"
    base: str = "Last reviewed"
    shared: str = "Shared"
    size: int = 7
    show_base: bool = False

    def around(self, hunk: Hunk) -> str:
        base = f"{'|' * self.size} {self.base}\n{ended(hunk.base)}" if self.show_base else ""
        return (
            f"{'<' * self.size} {self.local}\n{ended(hunk.local)}{base}{'=' * self.size}\n"
            f"{ended(hunk.shared)}{'>' * self.size} {self.shared}\n"
        )


def ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def marker_lines(text: str) -> list[re.Match[str]]:
    """A row of equals signs alone underlines a heading, so it does not count."""
    cued = "<<<<<<<" in text or ">>>>>>>" in text or "|||||||" in text
    return list(_MARKER.finditer(text)) if cued else []
