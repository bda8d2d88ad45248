"""CLAUDE.md, the rules, and all that they import."""

import os
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from notedesk.core.base.paths import is_inside
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.places import (
    MANAGED,
    own_folder,
    project_root,
    settings_for,
    state_file,
)
from notedesk.core.notes.agents.config import read_config
from notedesk.core.notes.agents.imports import imports_in, kept_text
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    PlaceInFile,
    down_to,
    files_below,
    held_back,
    present,
    read,
    whole,
)
from notedesk.core.notes.header import read_header

IMPORT_DEPTH = 4
NESTED = "It loads once Claude Code reads a file in its folder."
_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")


class Instructions:
    """No file loads twice."""

    def __init__(self, account: Account, folder: Path) -> None:
        self._account, self._folder = account, folder
        self._excluded = [
            g for s in settings_for(account, folder) for g in s.texts("claudeMdExcludes")
        ]
        state = read_config(state_file(account))
        approval = "projects", str(project_root(folder)), "hasClaudeMdExternalIncludesApproved"
        self._may_leave = bool(state.get(*approval))
        self._seen: set[str] = set()
        self._loaded: list[Part] = []

    def parts(self, nested: Iterable[Path] = ()) -> list[Part]:
        for place in (*MANAGED, own_folder(self._account)):
            for file in present(place / "CLAUDE.md"):
                self._load(file, PartKind.INSTRUCTIONS, True)
            for file in files_below(place / "rules", ".md"):
                self._load(file, PartKind.RULE, True)
        places = dict.fromkeys(down_to(self._folder, Path(self._folder.anchor)), "")
        own = present(*(place / name for place in places for name in _OWN_FILES))
        has_own = any(os.path.realpath(file) not in self._seen for file in own)
        places |= dict.fromkeys(nested, NESTED)
        shared = {p: present(p / "AGENTS.md", p / ".claude/AGENTS.md") for p in places}
        for place, later in places.items():
            own = present(*(place / name for name in _OWN_FILES[:2]))
            for file in own if has_own or own else shared[place]:
                self._load(file, PartKind.INSTRUCTIONS, self._may_leave, later)
            for file in files_below(place / ".claude/rules", ".md"):
                self._load(file, PartKind.RULE, self._may_leave, later)
            for file in present(place / _OWN_FILES[2]):
                self._load(file, PartKind.INSTRUCTIONS, self._may_leave, later)
        why = "Claude Code reads AGENTS.md only where there is no CLAUDE.md. Import it with @."
        unread = (f for fs in shared.values() for f in fs if os.path.realpath(f) not in self._seen)
        return [*self._loaded, *(held_back(file, UTF16, Fate.SKIPPED, why) for file in unread)]

    def _load(
        self,
        file: Path,
        kind: PartKind,
        may_leave: bool,
        later: str = "",
        at: PlaceInFile | None = None,
        depth: int = 0,
    ) -> None:
        if (real := os.path.realpath(file)) in self._seen:
            return
        text = read(file)
        if refusal := self._refusal(file, may_leave, depth):
            self._loaded.append(refusal._replace(named_at=at, kind=kind))
            if not depth:
                self._seen.add(real)
            return
        self._seen.add(real)
        if kind is PartKind.RULE and read_header(text or "").values.get("paths"):
            later = "It loads once Claude Code reads a file that its `paths` match."
        part = whole(file, UTF16, text=text and kept_text(text))._replace(named_at=at, kind=kind)
        if later and part.loaded:
            part = part._replace(fate=Fate.ON_DEMAND, loaded=0, why=later)
        self._loaded.append(part)
        for found in imports_in(text or "", Path(real).parent, self._account):
            place = PlaceInFile(file, found.line)
            if found.is_dead:
                why = f"It imports {found.typed}, which does not exist. Claude Code says nothing."
                if os.path.isfile(file.parent.parent / found.typed):
                    why = (
                        f"It imports {found.typed}, which Claude Code looks for from this file's "
                        f"own folder. Write @../{found.typed}."
                    )
                dead = Part(found.file, Fate.SKIPPED, why=why, fault=LoadFault.DEAD_IMPORT)
                self._loaded.append(dead._replace(named_at=place, kind=PartKind.IMPORT))
            else:
                when = later and "It loads with the file that imports it."
                self._load(found.file, PartKind.IMPORT, may_leave, when, place, depth + 1)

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
