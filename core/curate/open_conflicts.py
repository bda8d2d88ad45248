"""What stands between conflict markers is two people's text, and only settling it may change it."""

from notedesk.core.notes.document import without_code
from notedesk.core.notes.source import LineCounter
from notedesk.core.text.merge.markers import marker_lines


def conflict_lines(text: str) -> list[int]:
    """The indexes of the lines in each conflict, with its markers."""
    markers = marker_lines(text)
    prose = without_code(text) if markers else ""
    counter, opening = LineCounter(text), None
    lines: list[int] = []
    for marker in markers:
        if marker[0][0] == "<" and (opening is None or prose[opening] != "<"):
            opening = marker.start()
        elif marker[0][0] == ">" and opening is not None:
            # Wholly in code, it is an example. One end may be there if a side opens a fence.
            if prose[opening] == "<" or prose[marker.start()] == ">":
                lines += range(counter.at(opening) - 1, counter.at(marker.start()))
            opening = None
    return lines


def conflict_text(text: str) -> list[str]:
    indexes = conflict_lines(text)
    lines = text.split("\n") if indexes else []
    return [lines[at] for at in indexes]
