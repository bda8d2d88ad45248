"""Claude Code's own memory, and that of each subagent."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.strings import each_line, split_lines
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.imports import without_asides
from notedesk.core.notes.agents.claude.places import (
    auto_memory,
    own_folder,
    remembers,
    settings_for,
)
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    down_to,
    held_back,
    notes_on_demand,
    of_kind,
    present,
    read,
    saved_text,
    whole,
)
from notedesk.core.notes.budget import Limit
from notedesk.core.notes.dialects import Dialect, IndexLimits
from notedesk.core.notes.properties import PropertyForm

INDEX_LINES, INDEX_CHARACTERS = 200, 25_000
_LIMIT = Limit(UTF16, INDEX_CHARACTERS, INDEX_LINES)
_SUBAGENT_FOLDERS = ("agent-memory", "agent-memory-local")
_TURNED_OFF = "Auto memory is turned off."

_Lines = Iterable[tuple[int, str]]


def _as_written(text: str) -> _Lines:
    """A subagent is given its index with the header and the comments."""
    blank = text[: len(text) - len(text.lstrip())].count("\n")
    return list(enumerate(each_line(text), 1))[blank:]


def _first_over(lines: _Lines) -> int | None:
    total = 0
    for position, (number, line) in enumerate(lines, 1):
        total += UTF16.measure(line)
        is_over = (
            position > INDEX_LINES
            or total - len(line) + len(line.rstrip("\r\n")) > INDEX_CHARACTERS
        )
        if is_over and line.strip():
            return number
    return None


def _limits(kept: Callable[[str], _Lines]) -> IndexLimits:
    limit = _LIMIT._replace(counted=kept)
    return IndexLimits(limit.in_words, lambda text: _first_over(kept(text)), limit)


def _holds_subagents(folder: Path) -> bool:
    """CLAUDE_CONFIG_DIR may have any name, but has the subagents' definitions in it."""
    return folder.name in _SUBAGENT_FOLDERS and (
        folder.parent.name == ".claude"
        or (folder.parent.name != "docs" and os.path.isdir(folder.parent / "agents"))
    )


MEMORY = Dialect(
    "claude",
    "Claude Code memory",
    lambda root, paths: "MEMORY.md" in paths or (root.name == "memory" and ".claude" in root.parts),
    is_a_guess=True,
    indexes=("MEMORY.md",),
    needs_header=r"(?!(?:.*/)?[A-Z]{4}).*",  # notes named in capitals are people's documents
    index_limits=_limits(without_asides),
    describes_a_project=True,
    is_one_project=True,
    status_form=PropertyForm.HEADER,
    template="---\nname: {slug}\ndescription: {description}\ntype: project\n---\n\n{body}\n",
    runbooks="",
)
SUBAGENT_MEMORY = MEMORY._replace(
    name="claude-subagent",
    label="Claude Code subagent's memory",
    recognise=lambda root, paths: _holds_subagents(root.parent),
    is_a_guess=False,
    is_one_project=False,
    index_limits=_limits(_as_written),
)
SUBAGENT_MEMORIES = SUBAGENT_MEMORY._replace(
    name="claude-subagents",
    label="Claude Code subagents' memories",
    recognise=lambda root, paths: _holds_subagents(root),
    indexes=(),
    index_limits=None,
    each_folder=SUBAGENT_MEMORY,
)


def subagent_memories(account: Account, folder: Path) -> list[Path]:
    places = (place / ".claude" for place in down_to(folder, repository_root(folder)))
    holders = [place / name for place in places for name in _SUBAGENT_FOLDERS]
    holders.append(own_folder(account) / "agent-memory")
    found = (memory for holder in dict.fromkeys(holders) for memory in sorted(holder.glob("[!.]*")))
    return list(filter(os.path.isdir, found))


def own_parts(account: Account, folder: Path) -> list[Part]:
    is_on = remembers(account, settings_for(account, folder))
    parts = _parts(auto_memory(account, folder), without_asides, "" if is_on else _TURNED_OFF)
    return of_kind(PartKind.MEMORY, parts)


def subagent_parts(account: Account, folder: Path, used: Collection[Path]) -> Iterator[Part]:
    is_on = remembers(account, settings_for(account, folder))
    for memory in subagent_memories(account, folder):
        unused = f"No subagent {memory.name} that is defined here has this as its `memory`."
        refusal = _TURNED_OFF if not is_on else "" if memory in used else unused
        for part in of_kind(PartKind.MEMORY, _parts(memory, _as_written, refusal)):
            if part.loaded:
                why = f"It loads when the subagent {memory.name} starts. {part.why}".strip()
                part = part._replace(fate=Fate.ON_DEMAND, loaded=0, why=why)
            yield part


def _parts(memory: Path, kept: Callable[[str], _Lines], refusal: str) -> Iterator[Part]:
    for file in present(memory / "MEMORY.md"):
        yield held_back(file, UTF16, Fate.SKIPPED, refusal) if refusal else _index(file, kept)
    yield from notes_on_demand(memory, "Each is read when the agent opens it.", "MEMORY.md")


def _index(file: Path, kept: Callable[[str], _Lines]) -> Part:
    text = read(file) and saved_text(file)  # a carriage return counts too
    lines = list(kept(text or ""))
    part = whole(file, UTF16, text=text and "".join(line for _, line in lines))
    part = part._replace(limit=_LIMIT._replace(counted=kept))
    if not text or not (cut := _first_over(lines)):
        return part
    return part._replace(
        fate=Fate.CUT,
        loaded=sum(UTF16.measure(line) for number, line in lines if number < cut),
        why=f"Only its first {_LIMIT.in_words} load, so nothing from line {cut} on.",
        fault=LoadFault.OVER_BUDGET,
        lost=range(cut, len(split_lines(text)) + 1),
    )
