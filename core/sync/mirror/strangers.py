"""Two texts of one name that have no past in common, as when two full trees first meet."""

from notedesk.core.base.strings import split_lines
from notedesk.core.text.markdown.links import is_markdown
from notedesk.core.text.merge.edits import edits
from notedesk.core.text.merge.markers import ended
from notedesk.core.text.merge.style import is_text, normalise
from notedesk.core.text.merge.units import BULLET, Unit, UnitKind


def common_lines(one: bytes, other: bytes) -> bytes | None:
    """A base from which each side has only added."""
    if not (is_text(one) and is_text(other)):
        return None
    lines = _lines(one)
    for edit in reversed(edits(lines, _lines(other))):
        del lines[edit.start : edit.end]
    return "".join(lines).encode()


def differ_only_in_entries(one: bytes, other: bytes) -> bool:
    """Then it is an index, which should list the notes of both, now that each side has them all."""
    differing = set(_lines(one)) ^ set(_lines(other))
    return is_text(one) and is_text(other) and all(_is_entry(x) for x in differing if x.strip())


def _is_entry(line: str) -> bool:
    target = Unit(UnitKind.ITEM, line).target if BULLET.match(line) else ""
    return bool(target) and "://" not in target and (is_markdown(target) or "[[" in line)


def _lines(content: bytes) -> list[str]:
    return split_lines(ended(normalise(content)))
