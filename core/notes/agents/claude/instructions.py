"""CLAUDE.md, the rules, and all that they import."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.git.repository import repository_root
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.exclusions import Exclusions
from notedesk.core.notes.agents.claude.front_matter import has_paths, header_of
from notedesk.core.notes.agents.claude.imports import imports_in, is_text, kept_text, without_asides
from notedesk.core.notes.agents.claude.places import MANAGED, own_folder, project_root, state_file
from notedesk.core.notes.agents.config import read_config
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    PlaceInFile,
    all_files_below,
    down_to,
    held_back,
    is_utf16,
    present,
    read,
    saved_text,
    whole,
)
from notedesk.core.notes.budget import Limit

IMPORT_DEPTH = 4
_ADVISED = Limit(UTF16, 40_000, counted=without_asides, is_advice=True)
_LARGEST = 4 * 2**20  # bytes
_NESTED = "It loads once Claude Code reads a file in its folder."
_MAIN_CHECKOUT = "It is the main checkout's, and this is a worktree."
_OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md")
_LOCAL_FILE = "CLAUDE.local.md"


class _Origin(NamedTuple):
    """What a file hands down to all that it imports."""

    kind: PartKind
    may_leave: bool  # the folder that Claude Code was started in
    is_nested: bool = False
    is_yours: bool = False


class Instructions:
    """No file loads twice."""

    def __init__(self, account: Account, folder: Path) -> None:
        self._account, self._folder = account, folder
        self._exclusions = Exclusions(account, folder)
        self._checkout, self._main = repository_root(folder) or folder, project_root(folder)
        approval = "projects", str(self._main), "hasClaudeMdExternalIncludesApproved"
        self._is_approved = bool(read_config(state_file(account)).get(*approval))
        self._seen: set[str] = set()
        self._parts: list[Part] = []

    def parts(self, nested: Iterable[Path] = ()) -> list[Part]:
        yours = _Origin(PartKind.INSTRUCTIONS, may_leave=True, is_yours=True)
        for place in (*MANAGED, own_folder(self._account)):
            self._add(present(place / "CLAUDE.md"), yours)
            self._add(all_files_below(place / "rules", ".md"), yours._replace(kind=PartKind.RULE))
        places = down_to(self._folder, Path(self._folder.anchor))
        has_own = any(map(self._has_own, places))
        for place in places:
            self._visit(place, has_own, _Origin(PartKind.INSTRUCTIONS, self._is_approved))
        for place in nested:
            origin = _Origin(PartKind.INSTRUCTIONS, may_leave=False, is_nested=True)
            self._visit(place, has_own or self._has_own(place), origin)
        return self._without_repeats()

    def _own_files(self, place: Path) -> list[Path]:
        """`~/.claude` is never a project's, even where CLAUDE_CONFIG_DIR names another."""
        names = _OWN_FILES[:1] if place == self._account.home else _OWN_FILES
        return present(*(place / name for name in names))

    def _is_in_main_checkout(self, place: Path) -> bool:
        is_around = place.is_relative_to(self._main) and self._checkout.is_relative_to(self._main)
        return is_around and not place.is_relative_to(self._checkout)

    def _has_own(self, place: Path) -> bool:
        shared = [] if self._is_in_main_checkout(place) else self._own_files(place)
        return any(
            not self._exclusions.reason(file) and kept_text(read(file) or "").strip()
            for file in (*shared, *present(place / _LOCAL_FILE))
        )

    def _visit(self, place: Path, has_own: bool, origin: _Origin) -> None:
        refusal = _MAIN_CHECKOUT if self._is_in_main_checkout(place) else ""
        self._add(self._own_files(place), origin, refusal)
        outranked = (
            "Claude Code reads AGENTS.md only where there is no CLAUDE.md. Import it with @."
        )
        shared = present(place / "AGENTS.md", place / ".claude/AGENTS.md")
        self._add(
            shared,
            origin._replace(may_leave=self._is_approved),
            refusal or (outranked if has_own else ""),
        )
        if place != self._account.home:
            rules = all_files_below(place / ".claude/rules", ".md")
            self._add(rules, origin._replace(kind=PartKind.RULE), refusal)
        self._add(present(place / _LOCAL_FILE), origin)

    def _add(self, files: list[Path], origin: _Origin, refusal: str = "") -> None:
        for file in files:
            if refusal:
                part = held_back(file, UTF16, Fate.SKIPPED, refusal)
                self._parts.append(part._replace(kind=origin.kind))
            else:
                self._load(file, origin)

    def _load(
        self, file: Path, origin: _Origin, at: PlaceInFile | None = None, depth: int = 0
    ) -> None:
        if (real := os.path.realpath(file)) in self._seen:
            return
        kind = PartKind.IMPORT if depth else origin.kind
        if refusal := self._refusal(file, origin, depth):
            self._parts.append(refusal._replace(named_at=at, kind=kind))
            return
        self._seen.add(real)
        text = read(file)
        part = whole(file, UTF16, text=text and kept_text(text))._replace(named_at=at, kind=kind)
        if part.loaded and (later := _condition(file, origin)):
            part = part._replace(fate=Fate.ON_DEMAND, loaded=0, why=later)
        self._parts.append(part._replace(limit=_ADVISED) if part.loaded else part)
        for found in imports_in(text or "", Path(real).parent, self._account):
            place = PlaceInFile(file, found.line)
            if found.fault:
                dead = Part(found.file, Fate.SKIPPED, why=found.fault, fault=LoadFault.DEAD_IMPORT)
                self._parts.append(dead._replace(named_at=place, kind=PartKind.IMPORT))
            else:
                self._load(found.file, origin, place, depth + 1)

    def _refusal(self, file: Path, origin: _Origin, depth: int) -> Part | None:
        if why := self._exclusions.reason(file, origin.is_yours):
            return Part(file, Fate.SKIPPED, why=why)
        if depth > IMPORT_DEPTH:
            why = f"It imports {file.name}, but Claude Code follows only {IMPORT_DEPTH} imports in a row."
            return Part(file, Fate.SKIPPED, why=why, fault=LoadFault.DEAD_IMPORT)
        real = Path(os.path.realpath(file))
        is_linked_rule = origin.kind is PartKind.RULE and real != file and not depth
        if is_linked_rule and not is_text(real):
            why = f"It is a link to a {real.suffix} file, which Claude Code takes for no rule."
            return Part(file, Fate.SKIPPED, why=why, fault=LoadFault.IGNORED_RULE)
        is_far = is_linked_rule and not origin.is_yours and not real.is_relative_to(self._folder)
        if is_far and _condition(file, origin):
            why = "It is linked from outside this folder, and such a rule loads only at the start."
            return Part(file, Fate.SKIPPED, why=why)
        judged = (file, real) if depth else (real,) if is_linked_rule else ()
        if not (origin.may_leave or all(path.is_relative_to(self._folder) for path in judged)):
            why = "It is outside this folder, and " + (
                "Claude Code follows no import that far from a subfolder's file."
                if origin.is_nested
                else "such imports have not been approved in Claude Code."
            )
            return Part(file, Fate.SKIPPED, why=why)
        if os.path.isfile(file) and os.path.getsize(file) > _LARGEST:
            why = f"Claude Code passes over a file of more than {_LARGEST // 2**20} MiB."
            return Part(file, Fate.SKIPPED, why=why, fault=LoadFault.OVER_BUDGET)
        if is_utf16(file):
            return Part(file, Fate.SKIPPED, why="Claude Code cannot read UTF-16. Save it as UTF-8.")
        return None

    def _without_repeats(self) -> list[Part]:
        """A file that was refused on one way in may have come by another."""
        return [
            part
            for part in dict.fromkeys(self._parts)
            if part.fate is not Fate.SKIPPED
            or os.path.realpath(part.file) not in self._seen
            or not kept_text(read(part.file) or "").strip()
        ]


def _condition(file: Path, origin: _Origin) -> str:
    """A rule's imports do not share its `paths`: each has its own, or none."""
    if (
        origin.kind is PartKind.RULE
        and "paths" in (text := saved_text(file))
        and has_paths(header_of(text))
    ):
        return "It loads once Claude Code reads a file that its `paths` match."
    return _NESTED if origin.is_nested else ""
