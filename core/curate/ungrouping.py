"""Moves skills out of the groups that they were sorted into, to where Claude Code looks."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from notedesk.core.base.decoding import text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.git.run import git_text
from notedesk.core.base.paths import located, read_file
from notedesk.core.base.strings import listing
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.relink import relinked
from notedesk.core.notes.agents.claude.skills import grouped_skills
from notedesk.core.notes.source import EditableText
from notedesk.core.notes.status import ENDED
from notedesk.core.store.plan import Change, Plan, require_person
from notedesk.core.text.markdown.links import is_markdown

_SHELVES = {*ENDED, "archive", "disabled"}


def ungroup(editor: Editor, holder: Path) -> None:
    """All at once, because skills link to each other. One that might stop working stays."""
    require_person(editor.by, "move skills")
    _Ungrouping(editor, holder).move()


class _Ungrouping:
    def __init__(self, editor: Editor, holder: Path) -> None:
        self._editor, self._holder, self._root = editor, holder, editor.tree.root
        self._skills = {file.parent: _below(file.parent) for file in grouped_skills(holder)}
        self._names = Counter(skill.name.casefold() for skill in self._skills)

    def move(self) -> None:
        editor, reasons = self._editor, {s: self._why_it_stays(s) for s in self._skills}
        staying = listing(
            [f"{s.parent.name}/{s.name} ({why})" for s, why in reasons.items() if why]
        )
        skills = [skill for skill, why in reasons.items() if not why]
        if not skills:
            raise NotedeskError(f"None of them can move: {staying}.", "Move them by hand.")
        goals = {
            old: self._holder / old.relative_to(skill.parent)
            for skill in skills
            for old in (skill, *self._skills[skill])
        }
        moves = {self._path(old): self._path(new) for old, new in goals.items()}
        self._follow(moves, skills)
        others = (
            change
            for old, new in goals.items()
            if old.is_file() and not is_markdown(old.name)
            for change in self._carried(old, new)
        )
        folders = {*filter(Path.is_dir, goals), *(skill.parent for skill in skills)}
        remark = (
            f"That is {len(skills):,} of {len(reasons):,}. These stay: {staying}."
            if staying
            else ""
        )
        editor.include(Plan("", tuple(others), prune=tuple(folders), remark=remark))

    def _follow(self, moves: dict[str, str], skills: list[Path]) -> None:
        """Moves the pages, and rewrites each link and each path that leads to one of the skills."""
        editor = self._editor
        places = "|".join(re.escape(f"{skill.parent.name}/{skill.name}") for skill in skills)
        named = re.compile(rf"(?<=\.claude/skills/)(?:{places})(?![\w-]|\.\w)")
        for page in filter(is_markdown, self._texts):
            home, source = moves.get(page, page), editor.source(page)
            linked = relinked(editor.tree, source, page, home, moves)
            raw = named.sub(lambda place: place[0].partition("/")[2], linked.raw)
            editor.put(home, EditableText(raw, source.form))
            if home != page:
                editor.put(page, None)
                editor.keep_mode(page, home)

    def _carried(self, old: Path, new: Path) -> Iterator[Change]:
        content, status = read_file(old), old.stat()
        yield Change(new, self._path(new), None, content, status.st_mode & 0o7777)
        yield Change(old, self._path(old), content, None)

    def _why_it_stays(self, skill: Path) -> str:
        own = [skill.parent, skill, *self._skills[skill]]
        if skill.parent.name.startswith("_") or skill.parent.name.lower() in _SHELVES:
            return "its group looks set aside"
        if self._names[skill.name.casefold()] > 1 or os.path.lexists(self._holder / skill.name):
            return "its name is taken"
        if any(path.is_symlink() or path.name == ".git" for path in own):
            return "it has a symlink or a repository"
        if not self._editor.host.contains(skill):
            return "it is outside the project"
        if naming := self._programs_naming.get(skill.parent.name):
            return f"{naming} names its folder"
        programs = (p for p in map(self._path, own) if not is_markdown(p))
        climbing = next((p for p in programs if "../" in self._texts.get(p, "")), "")
        return climbing and f"{climbing} has a path that may lead out of it"

    @cached_property
    def _programs_naming(self) -> dict[str, str]:
        """By group. Only Markdown is rewritten: a script or a manifest may build its paths."""
        programs = (each for each in self._texts.items() if not is_markdown(each[0]))
        named = r"skills/([\w.-]*[\w-])"
        return {group: path for path, text in programs for group in re.findall(named, text)}

    @cached_property
    def _texts(self) -> dict[str, str]:
        """Of every file that may lead to one of the skills, by its path."""
        files = {*_below(self._holder), *self._holder.parent.glob("*.json")}
        files.update(map(self._editor.tree.file, self._editor.tree.index.paths()))
        if repository_root(self._root):
            groups = (word for s in self._skills for word in ("-e", f"skills/{s.parent.name}"))
            found = git_text(self._root, "grep", "-lzIF", "--untracked", *groups)
            files.update(self._root / name for name in found.split("\0") if name)
        own = (f for f in sorted(files) if f.is_file() and self._editor.host.contains(f))
        plain = {located(file): file for file in own if not file.is_symlink()}
        return {self._path(file): text_of(read_file(file)) for file in plain.values()}

    def _path(self, file: Path) -> str:
        return os.path.relpath(file, self._root)


def _below(folder: Path) -> list[Path]:
    walked = os.walk(folder)
    return sorted(Path(top, name) for top, *kinds in walked for names in kinds for name in names)
