"""A reporter's file in the pool. Anyone who can push may have written it."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple, TypedDict

from notedesk.core.base.records import Versioned, parsed, typed
from notedesk.core.base.strings import one_line, printable
from notedesk.core.recall.fixes.signatures import is_specific
from notedesk.core.text.guard.verdict import screen

FORMAT = 1
FILE = "fixes.json"
MOST_REPORTS = 200  # of one reporter
LONGEST_SIGNATURE = 400
LONGEST_FIX = 500
LARGEST_FILE = 1024 * 1024


class FixReport(NamedTuple):
    signature: str
    fix: str

    @property
    def fault(self) -> str:
        """Why it may be neither sent nor taken, if there is a reason."""
        if len(self.signature) > LONGEST_SIGNATURE or len(self.fix) > LONGEST_FIX:
            return "it is too long"
        if not any(map(str.isalpha, self.fix)):
            return "its fix has no words"
        if not is_specific(self.signature):
            return "its error is too general to tell from others"
        if any(printable(text) != text for text in self):
            return "it holds control characters"
        reasons = [reason for text in self for reason in screen(text).reasons]
        return f"it holds {reasons[0]}" if reasons else ""


class _Entry(TypedDict):
    signature: str
    fix: str


class _ReportsFile(Versioned):
    fixes: list[Any]


def encode(reports: Iterable[FixReport]) -> bytes:
    """Sorted, so that the file does not tell in what order the lessons were learned."""
    fixes = [report._asdict() for report in sorted(reports)]
    text = json.dumps({"format": FORMAT, "fixes": fixes}, indent=1, ensure_ascii=False)
    return f"{text}\n".encode()


def decode(content: bytes) -> list[FixReport]:
    """The sound reports. A bad one is skipped alone, and a bad file has none."""
    file = parsed(content, _ReportsFile)
    if not file or file["format"] != FORMAT:
        return []
    entries = filter(None, (typed(entry, _Entry) for entry in file["fixes"][:MOST_REPORTS]))
    reports = (FixReport(one_line(e["signature"].lower()), one_line(e["fix"])) for e in entries)
    return [report for report in dict.fromkeys(reports) if not report.fault]
