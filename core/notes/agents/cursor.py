"""Cursor."""

import os
from collections.abc import Iterator
from pathlib import Path

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.prompt import (
    CHARACTERS,
    Fate,
    LoadFault,
    Part,
    PlaceInFile,
    files_below,
    held_back,
    listed,
    present,
    read,
    whole,
)
from notedesk.core.notes.dialects import NO_NOTE, Dialect
from notedesk.core.notes.header import DISPLACED, read_header
from notedesk.core.notes.properties import PropertyForm
from notedesk.core.text.markdown.document import parse

_FILE_LINK = lazy(r"\]\(mdc:([^\s()#*\0]{1,500}+)[)#]")

RULES = Dialect(
    "cursor",
    "Cursor rules",
    lambda root, paths: root.match(".cursor/rules"),
    bare_keys=("globs", "description"),
    state_pages=NO_NOTE,
    unasked=("promotable",),
    describes_a_project=True,
    status_form=PropertyForm.HEADER,
    new_path="{slug}.mdc",
    template="---\ndescription: {description}\nalwaysApply: false\n---\n\n# {title}\n\n{body}\n",
    runbooks="",
)


class Cursor(Agent):
    name = "cursor"
    label = "Cursor"
    dialects = (RULES,)
    in_repository = (".cursor/rules",)
    takes_lessons = False

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        project = (
            folder if (folder / ".cursor/rules").is_dir() else repository_root(folder) or folder
        )
        rules, legacy = project / ".cursor/rules", present(project / ".cursorrules")
        files = [f for f in files_below(rules, ".mdc", ".md") if f.name.lower() != "readme.md"]
        if not (files or legacy):
            return []
        parts = [part for file in files for part in (_rule(file), *_dead_links(file, project))]
        return [*parts, *(whole(f, CHARACTERS) for f in (*legacy, *present(project / "AGENTS.md")))]


def _rule(file: Path) -> Part:
    header = read_header(read(file) or "")
    if file.suffix == ".md" and file.name != "RULE.md":
        why = "Cursor takes only .mdc files for rules. Rename it, and give it a header."
        return held_back(file, CHARACTERS, Fate.SKIPPED, why, LoadFault.IGNORED_RULE)
    if not header.length or DISPLACED in header.faults:
        why = "No header opens it, so Cursor never applies it. Add `alwaysApply`, `globs` or a `description`."
        return held_back(file, CHARACTERS, Fate.SKIPPED, why, LoadFault.IGNORED_RULE)
    if header.text("alwaysapply").lower() == "true":
        return whole(file, CHARACTERS)
    if globs := header.values.get("globs"):
        shown = globs if isinstance(globs, str) else ", ".join(globs)
        return held_back(
            file, CHARACTERS, Fate.ON_DEMAND, f"It loads with files that match {shown}."
        )
    if description := header.text("description"):
        return listed(file, CHARACTERS, description)
    return held_back(file, CHARACTERS, Fate.ON_DEMAND, "It loads only when you name it with @.")


def _dead_links(file: Path, project: Path) -> Iterator[Part]:
    """An `mdc:` link brings a file of the project in with the rule."""
    document, seen = parse(read(file) or ""), set()
    for match in _FILE_LINK.finditer(document.words):
        path = match[1].lstrip("/")
        is_there = any(os.path.exists(place / path) for place in (project, file.parent))
        if not (is_there or ":" in path or path in seen):
            seen.add(path)
            why = f"It refers to {path}, which does not exist."
            at = PlaceInFile(file, document.line_of(match.start()))
            yield Part(
                project / path, Fate.SKIPPED, why=why, fault=LoadFault.DEAD_IMPORT, named_at=at
            )


AGENT = Cursor()
