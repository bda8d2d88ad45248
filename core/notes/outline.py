"""The structure of a Markdown text."""

from bisect import bisect_right

from notedesk.core.notes.source import without_fences
from notedesk.core.regexes import lazy

_HEADING = lazy(r"(?m)^(#{1,6}) +(.*)$")


def sections(text: str) -> list[tuple[int, str]]:
    """Top-level blocks, each with the line that it starts on, so each can be rendered alone."""
    import pyromark

    content = text.encode(errors="replace")
    starts: list[int] = []
    depth = 0
    for event, span in pyromark.events_with_range(text, options=pyromark.Options.ENABLE_TABLES):
        opens, closes = (isinstance(event, dict) and name in event for name in ("Start", "End"))
        # A long bullet list is cut between its items too; an index can hold thousands.
        is_bullet = depth == 1 and event == {"Start": "Item"} and content[span["start"]] in b"-*+"
        if (depth == 0 and not closes) or (is_bullet and span["start"] - starts[-1] > 3000):
            starts.append(content.rfind(b"\n", 0, span["start"]) + 1)
        depth += opens - closes
    found, line, position = [], 1, 0
    for start, end in zip(starts, [*starts[1:], len(content)], strict=False):
        line, position = line + content.count(b"\n", position, start), start
        found.append((line, content[start:end].decode()))
    return found


class Trails:
    """The headings above any line of a text."""

    def __init__(self, text: str) -> None:
        prose = without_fences(text)
        self._lines: list[int] = []
        self._trails: list[list[tuple[int, str]]] = [[]]
        line = position = 0
        for match in _HEADING.finditer(prose):
            line, position = line + prose.count("\n", position, match.start()), match.start()
            above = [step for step in self._trails[-1] if step[0] < len(match[1])]
            self._lines.append(line)
            self._trails.append([*above, (len(match[1]), match[2].strip())])

    def above(self, index: int) -> list[str]:
        return [title for _, title in self._trails[bisect_right(self._lines, index)]]
