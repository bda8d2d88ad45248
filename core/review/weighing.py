"""How much two texts of a file differ, and what in the newer one should give pause."""

from collections import Counter
from typing import NamedTuple

from notedesk.core.base.decoding import text_of
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.source import utf8_tail
from notedesk.core.store.first_sight import is_stand_in
from notedesk.core.text.guard.verdict import screen
from notedesk.core.text.merge.style import is_text

UNREADABLE = "text that cannot be read"
_NOT_TEXT = "bytes that are not UTF-8 text"
NARROWS = "a setting that can keep notes out of review"
_APPENDED = "UTF-8 text at the end of a UTF-16 note, where it reads as other letters"
_LARGEST_ODD_FILE = 2**20  # a binary file has no lines, and reading it for some takes seconds
_WORD = lazy(r"\w+|[<>=!]+")


class Extent(NamedTuple):
    added: int  # lines
    removed: int
    lost_words: int  # that the newer text has fewer of; moving or re-wrapping a line loses none


def weigh(before: bytes | None, after: bytes | None, is_clean: bool) -> tuple[Extent, list[str]]:
    """The extent and the dangers. `is_clean` where the guard has passed all of the new text."""
    if is_stand_in(after):
        return Extent(0, 0, 0), [UNREADABLE]
    if after and len(after) > _LARGEST_ODD_FILE and b"\0" in after and not is_text(after):
        return Extent(0, 0, 0), [_NOT_TEXT]
    size = extent(text_of(before), text_of(after))
    return size, [] if is_clean else _new_dangers(before, after)


def extent(before: str, after: str) -> Extent:
    old, new = Counter(before.splitlines()), Counter(after.splitlines())
    gone, come = old - new, new - old
    lost = _words(gone) - _words(come) if gone else Counter()
    return Extent(come.total(), gone.total(), lost.total())


def appended_to(before: bytes | None, after: bytes | None) -> bytes:
    """What a change added to a UTF-16 note in UTF-8, as an agent's `>>` does."""
    old, new = before or b"", after or b""
    exact = utf8_tail(new, len(old)) if old and new.startswith(old) else b""
    return exact or (b"" if (tail := utf8_tail(new)) == utf8_tail(old) else tail)


def _new_dangers(before: bytes | None, after: bytes | None) -> list[str]:
    """What the guard finds on lines that were not there before, and bytes that could blind it."""
    old, new = text_of(before), text_of(after)
    found = newly_flagged(old, new)
    if appended_to(before, after):
        found.append(_APPENDED)
    elif after and not is_text(after):
        has_new_nuls = any("\0" in line for line in set(new.split("\n")) - set(old.split("\n")))
        found += [_NOT_TEXT] if has_new_nuls or is_text(before or b"") else []
    if after and b"\0" in after:
        # Agents take every file for UTF-8, and append in it to one that is UTF-16.
        plain = (
            (text or b"").replace(b"\0", b"").decode(errors="replace") for text in (before, after)
        )
        found += newly_flagged(*plain)
    return list(dict.fromkeys(found))


def newly_flagged(before: str, after: str) -> list[str]:
    known, lines = set(before.split("\n")), after.split("\n")
    old_labels = {hit.label for hits in screen(before) for hit in hits}
    found = (hit for hits in screen(after) for hit in hits)
    new = (hit for hit in found if lines[hit.line - 1] not in known or hit.label not in old_labels)
    return list(dict.fromkeys(hit.label for hit in new))


def may_narrow_review(before: bytes | None, after: bytes | None) -> bool:
    """For the tree's settings file."""
    import tomllib  # slow to import, and the file seldom changes

    try:
        old, new = (tomllib.loads(text_of(content)) for content in (before, after))
    except (ValueError, RecursionError):
        return True
    return any(old.get(name) != new[name] for name in new.keys() & {"ignore", "dialect"})


def invisible_change(before: bytes | None, after: bytes | None) -> str:
    """What to say where a difference would show nothing."""
    if not (before or after):
        return "The file is empty."
    reads_alike = before and after and text_of(before).splitlines() == text_of(after).splitlines()
    return (
        "Only its line endings or its encoding changed." if reads_alike and before != after else ""
    )


def _words(lines: Counter[str]) -> Counter[str]:
    return Counter(_WORD.findall("\n".join(lines.elements())))
