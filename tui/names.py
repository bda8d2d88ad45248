"""Shortens the names of a list, and keeps what tells them apart."""

from collections import defaultdict
from collections.abc import Iterable

from rich.cells import cell_len, set_cell_size

_MOST_DIFFERENCES = 4  # in one name; more would leave nothing to read between them


def shortened(names: Iterable[str], room: int) -> dict[str, str]:
    """For each name that is wider than `room`, a text that fits and that no other name gets."""
    texts = {name: _plainly_cut(name, room) for name in names if cell_len(name) > room}
    differences: dict[str, list[int]] = defaultdict(list)
    for _ in range(_MOST_DIFFERENCES):
        for alike in _alike(texts):
            at = _first_difference(min(alike), max(alike))
            for name in alike:
                differences[name].append(min(at, len(name) - 1))
                texts[name] = _cut_around(name, room, differences[name])
    for alike in _alike(texts):
        for number, name in enumerate(sorted(alike), 1):
            ending = f"…{number}"
            texts[name] = set_cell_size(texts[name], max(room - len(ending), 0)) + ending
    return texts


def is_path(name: str) -> bool:
    return " " not in name or name.endswith(".md")


def _alike(texts: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, text in texts.items():
        groups[text].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _first_difference(one: str, other: str) -> int:
    return next((at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), len(one))


def _plainly_cut(name: str, room: int) -> str:
    """A path loses its middle, and a sentence its end."""
    kept = max(room - 1, 0)
    head = kept // 2 if is_path(name) else kept
    return f"{set_cell_size(name, head)}…{set_cell_size(name[::-1], kept - head)[::-1]}"


def _cut_around(name: str, room: int, places: list[int]) -> str:
    """Keeps what is nearest to those places, and to the name's two ends."""

    def distance(at: int) -> float:
        # What follows a difference says more than what leads up to it, which the others have too.
        near = min(at - place if at >= place else 2 * (place - at) for place in places)
        return min(near, 2 * at + 1, 3 * (len(name) - at))

    kept, left = set(), room - len(places) - 1
    for at in sorted(range(len(name)), key=distance):
        if (left := left - cell_len(name[at])) < 0:
            break
        kept.add(at)
    return "".join(
        letter if at in kept else "…" * (at == 0 or at - 1 in kept)
        for at, letter in enumerate(name)
    )
