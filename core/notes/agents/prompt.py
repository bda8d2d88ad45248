"""What becomes of each file that could reach an agent's prompt."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import StrEnum
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.decoding import decode, text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.paths import identity, read_file
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import count, each_line, split_lines
from notedesk.core.notes.budget import BudgetUnit, Limit

_MEANT_AS_A_FILE = lazy(r"(?i)(?:\.{1,2}|~)/.*\w|[^<{$]*\.(?:mdc?|txt|json|ya?ml|toml)")


class Fate(StrEnum):
    LOADED = "loaded"
    CUT = "cut"
    LISTED = "listed"  # the agent is given its name or description, and may ask for the rest
    ON_DEMAND = "on-demand"
    SKIPPED = "skipped"


class LoadFault(StrEnum):
    """A fate that nobody meant. Each is a rule of `check`."""

    OVER_BUDGET = "over-budget"
    DEAD_IMPORT = "dead-import"
    REFUSED_SKILL = "refused-skill"
    IGNORED_RULE = "ignored-rule"


class PartKind(StrEnum):
    INSTRUCTIONS = "instructions"
    IMPORT = "import"
    RULE = "rule"
    COMMAND = "command"
    SUBAGENT = "subagent"
    SKILL = "skill"
    MEMORY = "memory"


class PlaceInFile(NamedTuple):
    file: Path
    line: int


class Part(NamedTuple):
    file: Path
    fate: Fate
    size: int = 0  # as the agent counts it
    loaded: int = 0  # how much of that is in the prompt at the start
    why: str = ""
    fault: LoadFault | None = None
    lost: range = range(0)  # the lines, from 1, that do not arrive whole
    named_at: PlaceInFile | None = None  # the import that brings it in
    kind: PartKind = PartKind.INSTRUCTIONS
    limit: Limit | None = None


BYTES = BudgetUnit("byte", lambda text: len(text.encode(errors="replace")))
CHARACTERS = BudgetUnit("character", len)
# As JavaScript counts them: an emoji is two.
UTF16 = BudgetUnit("character", lambda text: len(text.encode("utf-16-le", "replace")) // 2)


def read(file: Path) -> str | None:
    """None where there is no file that can be read."""
    with suppress(NotedeskError, OSError, ValueError):
        if (content := read_file(file)) is not None:
            return text_of(content)
    return None


def saved_bytes(file: Path) -> bytes:
    """For an agent that counts or decodes a file in its own way."""
    with suppress(NotedeskError, OSError, ValueError):
        return read_file(file) or b""
    return b""


def saved_text(file: Path) -> str:
    """With its carriage returns."""
    with suppress(ValueError):
        return decode(saved_bytes(file), "backslashreplace")[0]
    return ""


def is_utf16(file: Path) -> bool:
    return saved_bytes(file).startswith((b"\xff\xfe", b"\xfe\xff"))


def present(*files: Path) -> list[Path]:
    """A dead link counts: somebody meant it to load."""
    return [file for file in files if os.path.lexists(file) and not os.path.isdir(file)]


def _is_out_of_sight(folder: str) -> bool:
    return folder.startswith(".") or folder == "node_modules"


def names_below(
    folder: Path, *suffixes: str, skips: Callable[[str], bool] = _is_out_of_sight
) -> Iterator[str]:
    """Through linked folders too, since rules and skills are often installed as links."""
    visited, top = set(), os.path.join(folder, "")
    for place, folders, names in os.walk(top, followlinks=True):
        if (real := identity(place)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(f for f in folders if not skips(f))
        prefix = os.path.join(place, "").removeprefix(top)
        yield from (prefix + name for name in names if name.endswith(suffixes))


def files_below(folder: Path, *suffixes: str) -> list[Path]:
    return [folder / name for name in sorted(names_below(folder, *suffixes))]


def all_files_below(folder: Path, *suffixes: str) -> list[Path]:
    """In hidden folders too."""
    names = names_below(folder, *suffixes, skips=lambda name: name == ".git")
    return [folder / name for name in sorted(names)]


def down_to(folder: Path, top: Path | None) -> list[Path]:
    """Each folder from `top` to `folder`. With no top, that one alone."""
    return [p for p in (*reversed(folder.parents), folder) if p.is_relative_to(top or folder)]


def whole(file: Path, unit: BudgetUnit, why: str = "", text: str | None = None) -> Part:
    """`text` stands for the file's, where the agent drops some of it."""
    text = read(file) if text is None else text
    if text is None:
        return Part(file, Fate.SKIPPED, why="It cannot be read. Check its permissions or link.")
    if not text.strip():
        return Part(file, Fate.SKIPPED, why="It is empty.")
    return Part(file, Fate.LOADED, size := unit.measure(text), size, why)


def held_back(
    file: Path, unit: BudgetUnit, fate: Fate, why: str, fault: LoadFault | None = None
) -> Part:
    return Part(file, fate, unit.measure(read(file) or ""), 0, why, fault)


def listed(file: Path, unit: BudgetUnit, description: str) -> Part:
    why = "Only its description loads, until the agent asks for the rest."
    return held_back(file, unit, Fate.LISTED, why)._replace(loaded=unit.measure(description))


def of_kind(kind: PartKind, parts: Iterable[Part]) -> list[Part]:
    return [part._replace(kind=kind) for part in parts]


def notes_on_demand(folder: Path, why: str, but: str = "") -> list[Part]:
    """One part for a folder of notes, which would otherwise bury the rest."""
    notes = sum(name != but for name in names_below(folder, ".md"))
    why = f"{count(notes, 'note')}. {why}"
    return [Part(folder, Fate.ON_DEMAND, why=why, kind=PartKind.MEMORY)] if notes else []


def first_line_over(text: str, unit: BudgetUnit, limit: int) -> int | None:
    totals = accumulate(map(unit.measure, each_line(text)))
    return next((number for number, total in enumerate(totals, 1) if total > limit), None)


def without_middle(
    files: list[Path], unit: BudgetUnit, limit: int, agent: str, kept: tuple[int, int]
) -> Iterator[Part]:
    """They share the limit. Past it, this much is kept of their start and of their end."""
    texts = [(read(file) or "").rstrip() for file in files]
    total = sum(map(unit.measure, texts))
    start, end = kept[0], total - kept[1]
    for file, text in zip(files, texts, strict=True):
        size = unit.measure(text)
        lost = min(end, size) - max(start, 0)
        if total <= limit or lost <= 0:
            yield whole(file, unit)
        else:
            first = first_line_over(text, unit, start) or 1
            last = first_line_over(text, unit, end - 1) or len(split_lines(text))
            why = (
                f"{'With the others it' if files[1:] else 'It'} has {count(total, unit.name)} and "
                f"{agent} has room for {limit:,}, so lines {first} to {last} are dropped."
            )
            fate, lines = Fate.CUT if lost < size else Fate.SKIPPED, range(first, last + 1)
            yield Part(file, fate, size, size - lost, why, LoadFault.OVER_BUDGET, lines)
        start, end = start - size, end - size


def names_a_file(typed: str, file: Path) -> bool:
    """`@alice` and `@types/node` do not, so nothing is lost where there is none."""
    is_meant = _MEANT_AS_A_FILE.fullmatch(typed) and not os.path.isdir(file)
    return bool(is_meant or os.path.isfile(file))
