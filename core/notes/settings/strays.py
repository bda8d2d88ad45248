"""Claude Code memories that no session loads, and the projects that they may belong to."""

import os
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.paths import identity, is_inside, is_plain, tilde
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import count
from notedesk.core.notes.agents import claude
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.claude.places import project_root, state_file
from notedesk.core.notes.agents.config import read_config
from notedesk.core.notes.agents.prompt import Fate, files_below, read
from notedesk.core.notes.settings.moves import moved_folders
from notedesk.core.notes.settings.options import personal_settings
from notedesk.core.notes.settings.places import xdg_folder

_PATH = lazy(r"(?<![\w./~-])[~/]?(?:[\w.-]++/|/){1,20}+[\w.-]++")
_NAMES_THE_FOLDER = lazy(r"\.claude/memory\b")
_NAMES_IT_FROM_BESIDE = lazy(r"(?<![\w./-])(?:\.\.?/)?memory/")
_SURE_PATHS = 3
_MOST_READ = 200  # notes of one memory, or lines of a transcript


class Stranding(Enum):
    PROJECT_GONE = auto()
    KEPT_ELSEWHERE = auto()  # its project is there, and has another folder for its memory
    NOT_IMPORTED = auto()


class Tie(NamedTuple):
    project: Path
    evidence: str
    is_sure: bool


class Stray(NamedTuple):
    folder: Path
    reason: Stranding
    was: Path | None = None  # its project's path, where that is known
    tie: Tie | None = None


def stray_at(account: Account, tree: Path) -> Stray | None:
    """The look from the memory's end."""
    search = _Search(account)
    stray = search.stray(tree)
    return stray and search.tied(stray)


def strays_of(account: Account, folder: Path) -> list[Stray]:
    """The look from a project's end: the memories that seem to be its own."""
    search, project = _Search(account), project_at(folder)
    if account.home.is_relative_to(project):
        return []
    places = [*search.folders, project / ".claude/memory"]
    # Whether this one loads is asked of every project, which is slow.
    if search.tie(Stray(search.own / "memory", Stranding.NOT_IMPORTED), project):
        places.append(search.own / "memory")
    strays = filter(None, (search.stray(place, project) for place in places))
    tied = (search.tied(stray, project) for stray in strays if search.tie(stray, project))
    return [stray for stray in tied if stray.tie and stray.tie.project == project]


def project_at(folder: Path) -> Path:
    """Claude Code keeps one memory for a repository and all its worktrees."""
    return project_root(Path(os.path.realpath(folder)))


class _Search:
    def __init__(self, account: Account) -> None:
        self._account = account
        self.own = claude.own_folder(account)
        self._paths: dict[Path, set[str]] = {}

    @cached_property
    def folders(self) -> list[Path]:
        return sorted(self.own.glob("projects/*/memory"))

    def stray(self, folder: Path, seen_from: Path | None = None) -> Stray | None:
        if folder.name != "memory" or not any(folder.glob("*.md")):
            return None
        if folder.parent.parent == self.own / "projects":
            stray = self._left_behind(folder)
        elif folder.parent == self.own:
            starts = (self._account.home, *filter(None, [seen_from]))
            is_used = any(self._uses(start, folder) for start in (*starts, *self._projects))
            stray = None if is_used else Stray(folder, Stranding.NOT_IMPORTED)
        elif folder.parent.name == ".claude" and not self._uses(folder.parents[1], folder):
            stray = Stray(folder, Stranding.NOT_IMPORTED, Path(os.path.realpath(folder.parents[1])))
        else:
            return None
        return None if stray and self._is_reached(folder) else stray

    def tied(self, stray: Stray, seen_from: Path | None = None) -> Stray:
        """Evidence that fits two projects is sure of neither."""
        projects = dict.fromkeys((*filter(None, [seen_from]), *self._candidates(stray)))
        ties = [tie for project in projects if (tie := self.tie(stray, project))]
        best = [tie for tie in ties if tie.is_sure] or ties
        if not best:
            return stray
        return stray._replace(tie=best[0]._replace(is_sure=best[0].is_sure and len(best) == 1))

    def tie(self, stray: Stray, project: Path) -> Tie | None:
        name = stray.folder.parent.name
        if stray.was and stray.reason is not Stranding.PROJECT_GONE:
            return Tie(project, "", True) if project == project_at(stray.was) else None
        if name in self._moved:
            is_it = self._moved[name] == project
            return Tie(project, "it is the folder that Notedesk saw there", True) if is_it else None
        paths = self._paths_named(stray)
        there = sum(os.path.exists(project / path) for path in paths)
        fitting = there if there * 2 >= len(paths) else 0
        held = f"it has {there} of the {count(len(paths), 'path')} that the notes name"
        is_left = stray.reason is Stranding.PROJECT_GONE
        if is_left and name.endswith(claude.project_name(f"/{project.name}")):
            evidence = f"it has the same name, and {held}" if there else "it has the same name"
            return Tie(project, evidence, bool(fitting))
        if fitting > 1:
            return Tie(project, held, is_left and fitting >= _SURE_PATHS)
        if is_left and there * 2 >= len(paths) - 1 and self._took_its_place(stray, project):
            return Tie(project, f"it is in {tilde(project.parent, self._account.home)} too", False)
        return None

    def _left_behind(self, folder: Path) -> Stray | None:
        name = folder.parent.name
        was = self._started_in.get(name)
        project = was if was and was.is_dir() else claude.AGENT.project_of(folder)
        if project is None:
            was = was or _folder_by_transcripts(self._account, folder.parent)
            return Stray(folder, Stranding.PROJECT_GONE, was)
        is_loaded = identity(claude.auto_memory(self._account, project)) == identity(folder)
        return None if is_loaded else Stray(folder, Stranding.KEPT_ELSEWHERE, project)

    def _is_reached(self, folder: Path) -> bool:
        """Through a symlink, or by a setting that moves a project's memory there."""
        links = (f for f in self.folders if f != folder and f.resolve() != f)
        moved = (claude.auto_memory(self._account, start) for start in self._starts_with_settings)
        loaded = (f for f in links if identity(f) == identity(folder) and not self._left_behind(f))
        return any(loaded) or identity(folder) in map(identity, moved)

    def _uses(self, start: Path, folder: Path) -> bool:
        """Whether a session that starts there loads any of it, or is told of it."""
        account = self._account
        memory = claude.auto_memory(account, start)
        parts = [p for p in claude.AGENT.prompt(account, start) if p.fate is not Fate.SKIPPED]
        if identity(memory) == identity(folder) or any(is_inside(p.file, folder) for p in parts):
            return True
        files = [part.file for part in parts]
        for place in (self.own, start / ".claude"):
            files += place.glob("settings*.json")
            files += (
                f for k in ("commands", "agents", "hooks") for f in files_below(place / k, "")
            )
        for file in (*files, start / ".mcp.json"):
            text = read(file) or ""
            # A personal file that says `~/.claude/memory` does not mean a project's.
            own = text if folder.parent == self.own else text.replace("~/.claude/memory", "")
            is_beside = file.is_relative_to(folder.parent) and file.name != "MEMORY.md"
            is_briefed = file.suffix == ".json" and "notedesk" in text and folder.parent != self.own
            if (
                _NAMES_THE_FOLDER.search(own)
                or str(folder) in text
                or (is_beside and _NAMES_IT_FROM_BESIDE.search(text))
                or (is_briefed and not any(memory.glob("*")))
            ):
                return True
        return False

    def _candidates(self, stray: Stray) -> Iterator[Path]:
        name, home = stray.folder.parent.name, self._account.home
        if stray.was and stray.reason is not Stranding.PROJECT_GONE:
            yield project_at(stray.was)
            return
        nearby = [*home.glob("[!.]*/"), *home.glob("[!.]*/[!.]*/")]
        beside = stray.was.parent.glob("[!.]*/") if stray.was else ()
        for folder in (*filter(None, [self._moved.get(name)]), *self._projects, *beside, *nearby):
            if not home.is_relative_to(folder) and (project := project_at(folder)) == folder:
                yield project

    def _took_its_place(self, stray: Stray, project: Path) -> bool:
        """It stands beside the old path, was there when the notes were written, and had no session."""
        beside = claude.project_name(f"{project.parent}/")
        if stray.was.parent != project.parent if stray.was else not _is_in(stray.folder, beside):
            return False
        sessions = self.own / "projects" / claude.project_name(str(project))
        with suppress(OSError, ValueError):
            written = max(_times(stray.folder))
            is_new_to_claude = all(time >= written for time in _times(sessions))
            # A rename moves a folder's ctime.
            return is_new_to_claude and min(_times(project)) <= written <= project.stat().st_ctime
        return False

    def _paths_named(self, stray: Stray) -> set[str]:
        """Of files in its project, from the project's top."""
        if stray.folder not in self._paths:
            notes = islice(stray.folder.glob("*.md"), _MOST_READ)
            typed = {path.rstrip(".") for f in notes for path in _PATH.findall(read(f) or "")}
            inside = (self._from_the_top(stray, path) for path in typed if "." in path[-6:])
            self._paths[stray.folder] = {
                path for path in inside if is_plain(path) and not (stray.folder / path).exists()
            }
        return self._paths[stray.folder]

    def _from_the_top(self, stray: Stray, typed: str) -> str:
        path = self._account.expand(typed)
        tops = (p for p in path.parents if claude.project_name(str(p)) == stray.folder.parent.name)
        return str(next((path.relative_to(top) for top in tops), path))

    @cached_property
    def _started_in(self) -> dict[str, Path]:
        """The folders that Claude Code remembers, by the names that it gives them."""
        known = read_config(state_file(self._account)).get("projects")
        paths = (p for p in known if p[:1] == "/" and "\0" not in p) if type(known) is dict else ()
        return {claude.project_name(path): Path(path) for path in paths}

    @cached_property
    def _projects(self) -> list[Path]:
        names = (folder for folder in self.folders if folder.parent.name not in self._started_in)
        found = (*self._started_in.values(), *map(claude.AGENT.project_of, names))
        return [folder for folder in found if folder and os.path.isdir(folder)]

    @cached_property
    def _starts_with_settings(self) -> list[Path]:
        return [self._account.home, *(p for p in self._projects if (p / ".claude").is_dir())]

    @cached_property
    def _moved(self) -> dict[str, Path]:
        moves = moved_folders(xdg_folder("STATE", self._account.environment))
        return {claude.project_name(str(old)): new for old, new in moves}


def _is_in(memory: Path, dashed_folder: str) -> bool:
    return memory.parent.name.startswith(dashed_folder)


def _times(folder: Path) -> list[float]:
    return [entry.lstat().st_mtime for entry in folder.glob("*")]


def _folder_by_transcripts(account: Account, sessions: Path) -> Path | None:
    if not personal_settings(account.environment).transcripts:
        return None
    from notedesk.core.notes.transcripts.lines import Transcript  # not for the first frame

    for file in islice(sessions.glob("*.jsonl"), 3):
        with suppress(OSError), Transcript(str(file)) as transcript:
            for line in islice(transcript.lines((b'"cwd"',)), _MOST_READ):
                match line.record():
                    case {"cwd": str(folder)} if claude.project_name(folder) == sessions.name:
                        return Path(folder)
    return None
