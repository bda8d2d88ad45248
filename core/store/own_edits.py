"""Makes an edit of our own on the accepted text, though it was made on one with unread lines."""

from collections import defaultdict

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import split_lines
from notedesk.core.store.carried import words_of
from notedesk.core.text.merge.edits import edits, line_up, regions
from notedesk.core.text.merge.layout import KEY
from notedesk.core.text.merge.markers import ended
from notedesk.core.text.merge.style import normalise, restyle
from notedesk.core.text.merge.three_way import merge_texts

_TOKEN = lazy(r"\w+|\W")
_ALIKE = 40  # of 100


def with_own_edit(accepted: bytes, before: bytes, after: bytes) -> bytes:
    texts = normalise(accepted), normalise(before), normalise(after)
    if (merged := merge_texts(*texts).text) is None:
        merged = "".join(_interleaved(*(split_lines(ended(text)) for text in texts)))
        merged = merged if texts[0].endswith("\n") else merged.removesuffix("\n")
    return restyle(merged, accepted)


def _interleaved(accepted: list[str], before: list[str], after: list[str]) -> list[str]:
    """Where the two edits meet, our lines come, and those that the unread one took out stay."""
    unread: dict[int, list[str]] = {}  # with the accepted lines that stood there
    taken_out: dict[int, list[str]] = {}
    for start, end, new_start, new_end in line_up(before, accepted):
        taken_out[start] = accepted[new_start:new_end]
        unread |= dict.fromkeys(range(start, end), taken_out[start])
    gone = set(unread)
    ours: dict[int, list[str]] = defaultdict(list)
    keys: set[str] = set()  # of the `key: value` lines that we wrote over an unread one
    for start, end, new_start, new_end in line_up(before, after):
        own = after[new_start:new_end]
        overwritten = [before[n] for n in range(start, end) if n in unread and before[n].strip()]
        # What we made of an unread line is unread too, unless it only gave a key a new value.
        if not own or all(_is_set_anew(line, own) for line in overwritten):
            gone.update(range(start, end))
            ours[start] += own
            keys.update(map(_key, overwritten if own else ()))
        elif len(own) == end - start:
            for at, line in enumerate(own, start):
                _reword(unread.get(at, []), before[at], line)
    lines = []
    for at in range(len(before) + 1):
        back = [line for line in taken_out.get(at, ()) if _key(line) not in keys]
        lines += [*ours[at], *back] if at == 0 or at in unread else [*back, *ours[at]]
        lines += before[at : at + 1] if at not in gone else ()
    return lines


def _reword(accepted: list[str], old: str, new: str) -> None:
    """Makes our edit, such as a link's new target, in the line that `old` was made from."""
    from rapidfuzz.fuzz import ratio  # slow to import
    from rapidfuzz.process import extractOne

    if nearest := extractOne(old, accepted, scorer=ratio, score_cutoff=_ALIKE):
        was, base, ours = (_TOKEN.findall(line) for line in (nearest[0], old, new))
        unread = set(words_of(old)) - set(words_of(nearest[0]))
        for place, left, right in reversed([*regions(edits(base, was), edits(base, ours))]):
            if was[left] == base[place] and unread.isdisjoint(words_of("".join(ours[right]))):
                was[left] = ours[right]
        accepted[nearest[2]] = "".join(was)


def _key(line: str) -> str:
    return found[0].strip() if (found := KEY.match(line.lstrip())) else ""


def _is_set_anew(line: str, own: list[str]) -> bool:
    key = _key(line)
    value = set(words_of(line.lstrip().removeprefix(key)))
    return bool(key) and key in map(_key, own) and value.isdisjoint(words_of("".join(own)))
