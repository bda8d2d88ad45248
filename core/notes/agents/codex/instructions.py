"""Each AGENTS.md that Codex reads, and the summary of its memories."""

import os
from collections.abc import Iterator
from pathlib import Path

from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.codex.settings import Configuration
from notedesk.core.notes.agents.prompt import (
    BYTES,
    Fate,
    LoadFault,
    Part,
    held_back,
    is_utf16,
    notes_on_demand,
    present,
    read,
    saved_bytes,
    whole,
)
from notedesk.core.notes.budget import Limit

NAMES = ("AGENTS.override.md", "AGENTS.md")
PROJECT_BYTES = 32 * 1024
SUMMARY_BYTES = 10_000  # 2,500 tokens, as Codex estimates them


def parts(settings: Configuration) -> list[Part]:
    own = settings.own
    # An empty file gives way to the next only here, and not in a project.
    everywhere = sorted(present(*(own / name for name in NAMES)), key=_is_empty)
    above = present(*(place / "AGENTS.md" for place in settings.places[0].parents if place != own))
    why = f"Codex reads nothing above the project's root. For every project, use {own}/AGENTS.md."
    return [
        *map(_whole, everywhere[:1]),
        *_passed_over(everywhere, everywhere[0] if everywhere else None),
        *_project_files(settings),
        *(held_back(file, BYTES, Fate.SKIPPED, why) for file in above),
    ]


def alone(account: Account, file: Path) -> Part:
    """What becomes of an AGENTS.md that shares its room with no other."""
    limit = _limit(Configuration(account, file.parent))
    return _within(file, limit, limit)


def memory(settings: Configuration) -> list[Part]:
    folder = settings.own / "memories"
    summaries = present(folder / "memory_summary.md")
    if settings.get("features", "memories") is not True:
        why = "Memories are off. Set `memories = true` under [features] in config.toml."
    elif settings.get("memories", "use_memories") is False:
        why = "`use_memories` in config.toml turns it off."
    else:
        why = "Each is read when the agent searches for it."
        return [*map(_summary, summaries), *notes_on_demand(folder, why, "memory_summary.md")]
    return [held_back(file, BYTES, Fate.SKIPPED, why) for file in summaries]


def _limit(settings: Configuration) -> int:
    key = "project_doc_max_bytes"
    return settings.deciding(key).number(key, default=PROJECT_BYTES)


def _is_empty(file: Path) -> bool:
    return not (read(file) or "").strip()


def _passed_over(files: list[Path], chosen: Path | None) -> Iterator[Part]:
    for file in (file for file in files if file != chosen):
        if chosen and not _is_empty(file):
            yield held_back(
                file, BYTES, Fate.SKIPPED, f"{chosen.name} beside it loads in its place."
            )
        else:
            yield whole(file, BYTES)


def _project_files(settings: Configuration) -> Iterator[Part]:
    key = "project_doc_fallback_filenames"
    names = dict.fromkeys((*NAMES, *filter(None, settings.deciding(key).texts(key))))
    room = limit = _limit(settings)
    for place in settings.places:
        files = present(*(place / name for name in names))
        if settings.is_untrusted:
            why = "config.toml marks this project as untrusted."
            yield from (held_back(file, BYTES, Fate.SKIPPED, why) for file in files)
            continue
        if chosen := next(filter(os.path.isfile, files), None):
            yield (part := _within(chosen, room, limit))
            room -= part.loaded
        yield from _passed_over(files, chosen)


def _whole(file: Path) -> Part:
    """Codex counts bytes as they are saved, with a byte order mark and carriage returns."""
    if is_utf16(file):
        return Part(file, Fate.SKIPPED, why="Codex cannot read UTF-16. Save it as UTF-8.")
    part, size = whole(file, BYTES), len(saved_bytes(file))
    return part._replace(size=size, loaded=size) if part.loaded else part


def _within(file: Path, room: int, limit: int) -> Part:
    if not limit:
        return held_back(file, BYTES, Fate.SKIPPED, "`project_doc_max_bytes` is 0.")
    part, content = _whole(file), saved_bytes(file).rstrip()
    own = Limit(BYTES, room) if room else None
    if part.fate is Fate.SKIPPED or len(content) <= room:
        return part._replace(loaded=min(part.loaded, room), limit=own)
    lost = _lines_of(content, room, len(content))
    taken = f", of which the files before it take {_size(limit - room)}" if room < limit else ""
    why = (
        f"It is {_size(part.size)} and Codex reads {_size(limit)}{taken}, "
        f"so nothing from line {lost[0]} on loads."
    )
    fate = Fate.CUT if room else Fate.SKIPPED
    return Part(file, fate, part.size, room, why, LoadFault.OVER_BUDGET, lost, limit=own)


def _summary(file: Path) -> Part:
    part, content = _whole(file), saved_bytes(file).rstrip()
    size = len(content.lstrip())
    if part.fate is Fate.SKIPPED or size <= SUMMARY_BYTES:
        return part
    half = SUMMARY_BYTES // 2
    lost = _lines_of(content, len(content) - size + half, len(content) - half)
    why = (
        f"It has {size:,} bytes and Codex has room for {SUMMARY_BYTES:,}, "
        f"so {f'lines {lost[0]} to {lost[-1]} are' if lost else 'a line break is'} dropped."
    )
    return Part(file, Fate.CUT, size, SUMMARY_BYTES, why, LoadFault.OVER_BUDGET, lost)


def _lines_of(content: bytes, start: int, end: int) -> range:
    """Those that lose more than their line break when these bytes go."""
    gone = content[start:end]
    first, last = end - len(gone.lstrip(b"\r\n")), start + len(gone.rstrip(b"\r\n"))
    return range(content.count(b"\n", 0, first) + 1, content.count(b"\n", 0, last) + 2)


def _size(size: int) -> str:
    return f"{size // 1024} KiB" if size >= 1024 else f"{size} bytes"
