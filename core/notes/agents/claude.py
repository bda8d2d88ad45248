"""Claude Code."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from notedesk.core.base.git.repository import main_checkout, repository_root
from notedesk.core.base.paths import identity, is_inside
from notedesk.core.base.strings import split_lines
from notedesk.core.notes.agents.agent import Account, Agent, Connection
from notedesk.core.notes.agents.config import Config, read_config
from notedesk.core.notes.agents.imports import imports_in, without_asides
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PlaceInFile,
    down_to,
    files_below,
    held_back,
    listed,
    notes_on_demand,
    present,
    read,
    whole,
)
from notedesk.core.notes.dialects import Dialect, IndexLimits
from notedesk.core.notes.header import DISPLACED, blank_space, read_header
from notedesk.core.notes.properties import PropertyForm

INDEX_LINES, INDEX_CHARACTERS = 200, 25_000
IMPORT_DEPTH = 4
_LONGEST_NAME = 200
_MANAGED = (Path("/etc/claude-code"), Path("/Library/Application Support/ClaudeCode"))
_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


def first_unloaded_line(index: str) -> int | None:
    total = 0
    for position, (number, line) in enumerate(without_asides(index), 1):
        total += UTF16.measure(line)
        is_over = position > INDEX_LINES or total - line.endswith("\n") > INDEX_CHARACTERS
        if is_over and line.strip():
            return number
    return None


LIMITS = IndexLimits(f"{INDEX_LINES} lines or {INDEX_CHARACTERS:,} characters", first_unloaded_line)
MEMORY = Dialect(
    "claude",
    "Claude Code memory",
    lambda root, paths: "MEMORY.md" in paths or (root.name == "memory" and ".claude" in root.parts),
    is_a_guess=True,
    indexes=("MEMORY.md",),
    needs_header=r"(?!(?:.*/)?[A-Z]{4}).*",  # notes named in capitals are people's documents
    index_limits=LIMITS,
    describes_a_project=True,
    status_form=PropertyForm.HEADER,
    template="---\nname: {slug}\ndescription: {description}\ntype: project\n---\n\n{body}\n",
    runbooks="",
)

_PERMISSION_OPTIONS = ("--allowed", "--permission-", "--dangerously-skip-permissions")


class ClaudeCode(Agent):
    name = "claude"
    label = "Claude Code"
    dialects = (MEMORY,)
    in_repository = (".claude/memory",)
    reads_any_project = was_run = True
    unit = UTF16

    def memories(self, account: Account, folder: Path) -> list[Path]:
        """Its own first, then any that the team keeps in the repository."""
        return [auto_memory(account, folder), *super().memories(account, folder)]

    def personal_memories(self, account: Account) -> list[Path]:
        indexes = sorted(own_folder(account).glob("projects/*/memory/MEMORY.md"))
        moved = _moved_memory(account, [read_config(own_folder(account) / "settings.json")])
        return [*filter(None, [moved]), *(index.parent for index in indexes)]

    def project_of(self, tree: Path) -> Path | None:
        if tree.name != "memory" or tree.parent.parent.name != "projects":
            return None
        # The name does not say which of its dashes were slashes, so the disk is asked.
        wanted, waiting = tree.parent.name, [Path(tree.anchor)]
        while waiting:
            folder = waiting.pop()
            if project_name(str(folder)) == wanted:
                return folder
            with suppress(OSError):
                waiting += [child for child in folder.iterdir() if _may_lead_to(child, wanted)]
        return None

    def loads_index(self, account: Account, folder: Path, tree: Path) -> bool:
        is_own = identity(tree) == identity(auto_memory(account, folder))
        return is_own and _remembers(account, _settings(account, folder))

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        instructions = _Instructions(account, folder).parts()
        skills = (refusal or _skill(file) for file, refusal in _skills(account, folder))
        return [*instructions, *_memory(account, folder), *skills]

    def faults(self, account: Account, folder: Path) -> list[Part]:
        """A project may have hundreds of skills, and a refusal shows without parsing their YAML."""
        instructions = _Instructions(account, folder).parts()
        refusals = (refusal for _, refusal in _skills(account, folder) if refusal)
        return [p for p in (*instructions, *_memory(account, folder), *refusals) if p.fault]

    def below(self, file: Path) -> Part | None:
        why = "It loads once Claude Code reads a file in its folder."
        return held_back(file, UTF16, Fate.ON_DEMAND, why) if file.name == "CLAUDE.md" else None

    def connection(self, account: Account) -> Connection:
        return Connection(
            own_folder(account) / "settings.json",
            "PostToolUseFailure",
            _state_file(account),
            project_variable="CLAUDE_PROJECT_DIR",
        )

    def unattended(self, command: list[str], notedesk: str, folders: list[Path]) -> list[str]:
        is_headless = Path(command[0]).name == "claude" and {"-p", "--print"} & set(command)
        if not is_headless or any(word.startswith(_PERMISSION_OPTIONS) for word in command):
            return []
        ours = (f"Bash({notedesk} {name}:*)" for name in ("diff", "resolve"))
        return ["--allowedTools", *ours, "Edit(./**)"]


def own_folder(account: Account) -> Path:
    return account.folder("CLAUDE_CONFIG_DIR", ".claude")


def auto_memory(account: Account, folder: Path) -> Path:
    name = project_name(str(_project(folder)))
    moved = _moved_memory(account, _settings(account, folder))
    return moved or own_folder(account) / "projects" / name / "memory"


def project_name(path: str) -> str:
    """A long name is cut short, and ends in a hash of the path: Java's, in base 36."""
    name = _dashed(path)
    if len(name) <= _LONGEST_NAME:
        return name
    code, digits = 0, ""
    for unit in memoryview(path.encode("utf-16", "replace")).cast("H")[1:]:
        code = (code * 31 + unit) % 2**32
    code = min(code, 2**32 - code)
    while code or not digits:
        code, digit = divmod(code, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:_LONGEST_NAME]}-{digits}"


def _dashed(path: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda match: "-" * UTF16.measure(match[0]), path)


def _may_lead_to(child: Path, name: str) -> bool:
    start = f"{_dashed(str(child))}-"
    is_past_the_cut = len(start) > _LONGEST_NAME and child.is_symlink()  # no name would end a loop
    return f"{name}-".startswith(start[:_LONGEST_NAME]) and child.is_dir() and not is_past_the_cut


def _project(folder: Path) -> Path:
    return main_checkout(repository_root(folder) or folder)


def _state_file(account: Account) -> Path:
    return account.folder("CLAUDE_CONFIG_DIR", "") / ".claude.json"


def _settings(account: Account, folder: Path) -> list[Config]:
    """The one that wins comes first."""
    places = dict.fromkeys((folder, repository_root(folder) or folder))
    files = [
        *(place / "managed-settings.json" for place in _MANAGED),
        *(
            p / ".claude" / name
            for name in ("settings.local.json", "settings.json")
            for p in places
        ),
        own_folder(account) / "settings.json",
    ]
    return [read_config(file) for file in files]


def _moved_memory(account: Account, settings: list[Config]) -> Path | None:
    named = (account.expand(each.text("autoMemoryDirectory")) for each in settings)
    return next((place for place in named if place.is_absolute()), None)


def _remembers(account: Account, settings: list[Config]) -> bool:
    if account.environment.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY") in ("1", "true"):
        return False
    choices = (each.get("autoMemoryEnabled") for each in settings)
    return next((choice for choice in choices if isinstance(choice, bool)), True)


def _kept_text(text: str, before: int | None = None) -> str:
    return "".join(line for at, line in without_asides(text) if before is None or at < before)


class _Instructions:
    """CLAUDE.md, the rules, and all that they import. No file loads twice."""

    def __init__(self, account: Account, folder: Path) -> None:
        self._account, self._folder = account, folder
        self._excluded = [
            g for s in _settings(account, folder) for g in s.texts("claudeMdExcludes")
        ]
        state = read_config(_state_file(account))
        approval = "projects", str(_project(folder)), "hasClaudeMdExternalIncludesApproved"
        self._may_leave = bool(state.get(*approval))
        self._seen: set[str] = set()
        self._loaded: list[Part] = []

    def parts(self) -> list[Part]:
        for place in (*_MANAGED, own_folder(self._account)):
            for file in (*present(place / "CLAUDE.md"), *files_below(place / "rules", ".md")):
                self._load(file, may_leave=True)
        places = down_to(self._folder, Path(self._folder.anchor))
        own = present(*(place / name for place in places for name in _OWN_FILES))
        has_own = any(os.path.realpath(file) not in self._seen for file in own)
        shared = {p: present(p / "AGENTS.md", p / ".claude/AGENTS.md") for p in places}
        for place in places:
            main = present(*(place / name for name in _OWN_FILES[:2])) if has_own else shared[place]
            rules = files_below(place / ".claude/rules", ".md")
            for file in (*main, *rules, *present(place / _OWN_FILES[2])):
                self._load(file, self._may_leave)
        why = "Claude Code reads AGENTS.md only where there is no CLAUDE.md. Import it with @."
        unread = (f for fs in shared.values() for f in fs if os.path.realpath(f) not in self._seen)
        return [*self._loaded, *(held_back(file, UTF16, Fate.SKIPPED, why) for file in unread)]

    def _load(
        self, file: Path, may_leave: bool, at: PlaceInFile | None = None, depth: int = 0
    ) -> None:
        if (real := os.path.realpath(file)) in self._seen:
            return
        text = read(file)
        if refusal := self._refusal(file, may_leave, depth):
            self._loaded.append(refusal._replace(named_at=at))
            if not depth:
                self._seen.add(real)
            return
        self._seen.add(real)
        header = read_header(text or "")
        if not depth and "rules" in file.parts and header.values.get("paths"):
            why = "It loads once Claude Code reads a file that its `paths` match."
            self._loaded.append(held_back(file, UTF16, Fate.ON_DEMAND, why))
            return
        self._loaded.append(
            whole(file, UTF16, text=text and _kept_text(text))._replace(named_at=at)
        )
        for found in imports_in(text or "", Path(real).parent, self._account):
            place = PlaceInFile(file, found.line)
            if found.is_dead:
                why = f"It imports {found.typed}, which does not exist. Claude Code says nothing."
                self._loaded.append(
                    Part(
                        found.file,
                        Fate.SKIPPED,
                        why=why,
                        fault=LoadFault.DEAD_IMPORT,
                        named_at=place,
                    )
                )
            else:
                self._load(found.file, may_leave, place, depth + 1)

    def _refusal(self, file: Path, may_leave: bool, depth: int) -> Part | None:
        if any(fnmatch(str(file), glob) for glob in self._excluded):
            return Part(file, Fate.SKIPPED, why="`claudeMdExcludes` leaves it out.")
        if depth > IMPORT_DEPTH:
            why = f"It imports {file.name}, but Claude Code follows only {IMPORT_DEPTH} imports in a row."
            return Part(file, Fate.SKIPPED, why=why, fault=LoadFault.DEAD_IMPORT)
        if depth and not (may_leave or is_inside(file, self._folder)):
            why = (
                "It is outside this folder, and such imports have not been approved in Claude Code."
            )
            return Part(file, Fate.SKIPPED, why=why)
        return None


def _memory(account: Account, folder: Path) -> list[Part]:
    memory = auto_memory(account, folder)
    is_on = _remembers(account, _settings(account, folder))
    indexes = [
        _index(file)
        if is_on
        else held_back(file, UTF16, Fate.SKIPPED, "Auto memory is turned off.")
        for file in present(memory / "MEMORY.md")
    ]
    return [
        *indexes,
        *notes_on_demand(memory, "Each is read when the agent opens it.", "MEMORY.md"),
    ]


def _index(file: Path) -> Part:
    text = read(file)
    part = whole(file, UTF16, text=text and _kept_text(text))
    if not text or not (cut := first_unloaded_line(text)):
        return part
    return part._replace(
        fate=Fate.CUT,
        loaded=UTF16.measure(_kept_text(text, cut)),
        why=f"Only its first {LIMITS.in_words} load, so nothing from line {cut} on.",
        fault=LoadFault.OVER_BUDGET,
        lost=range(cut, len(split_lines(text)) + 1),
    )


def _skills(account: Account, folder: Path) -> Iterator[tuple[Path, Part | None]]:
    """Each, with its part if Claude Code refuses it."""
    in_project = (place / ".claude" for place in down_to(folder, repository_root(folder)))
    for place in dict.fromkeys((own_folder(account), *in_project)):
        for file in sorted(place.glob("skills/[!.]*/SKILL.md")):
            yield file, _displaced(file)
        for file in sorted(place.glob("skills/[!.]*/*/SKILL.md")):
            if not (file.parent.parent / "SKILL.md").exists():
                why = "Claude Code looks for skills only one folder deep. Move it up."
                yield file, held_back(file, UTF16, Fate.SKIPPED, why, LoadFault.REFUSED_SKILL)


def _displaced(file: Path) -> Part | None:
    text = read(file) or ""
    if not (blank_space(text) and DISPLACED in read_header(text).faults):
        return None
    why = "Blank space stands above its header, so Claude Code never sees its description."
    return held_back(file, UTF16, Fate.SKIPPED, why, LoadFault.REFUSED_SKILL)


def _skill(file: Path) -> Part:
    header = read_header(text := read(file) or "")
    if header.text("disable-model-invocation") == "true":
        return held_back(file, UTF16, Fate.ON_DEMAND, "It loads only when you call it by name.")
    return listed(file, UTF16, header.text("description") or _kept_text(text).partition("\n")[0])


AGENT = ClaudeCode()
