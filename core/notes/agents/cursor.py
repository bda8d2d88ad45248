"""Cursor."""

import os
from collections.abc import Iterator
from pathlib import Path

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.paths import is_inside
from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.agent import Account, Agent
from notedesk.core.notes.agents.nested import folders_with
from notedesk.core.notes.agents.offers import commands, described, header_of, later, skills_below
from notedesk.core.notes.agents.prompt import (
    UTF16,
    Fate,
    LoadFault,
    Part,
    PartKind,
    PlaceInFile,
    files_below,
    held_back,
    listed,
    of_kind,
    present,
    read,
    whole,
)
from notedesk.core.notes.dialects import NO_NOTE, Dialect
from notedesk.core.notes.header import DISPLACED, read_header
from notedesk.core.notes.properties import PropertyForm
from notedesk.core.text.markdown.document import parse

_NESTED = "It applies once Cursor works on a file in its folder."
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
    shell_variable = "CURSOR_AGENT"
    dialects = (RULES,)
    in_repository = (".cursor/rules",)
    takes_lessons = False
    unit = UTF16

    def prompt(self, account: Account, folder: Path) -> list[Part]:
        project = _project(folder)
        signs = (project / ".cursor", project / ".cursorrules", account.home / ".cursor")
        if not any(map(os.path.lexists, signs)):
            return []
        nested = folders_with(project, account, (".cursor", "AGENTS.md"))
        holders = dict.fromkeys((project, account.home))
        homes = [holder / name for name in (".cursor", ".claude", ".codex") for holder in holders]
        homes_of_skills = (
            *homes,
            *(h / ".agents" for h in holders),
            *(p / ".cursor" for p in nested),
        )
        skills = skills_below(*(home / "skills" for home in homes_of_skills))
        subagents = (file for home in homes for file in sorted(home.glob("agents/*.md")))
        return [
            *_rules(project),
            *(
                whole(file, UTF16)
                for file in present(project / ".cursorrules", project / "AGENTS.md")
            ),
            *(_nested(part) for place in nested for part in _rules(place)),
            *(later(file, _NESTED) for file in present(*(place / "AGENTS.md" for place in nested))),
            *of_kind(PartKind.SKILL, (described(file, header_of(file).values) for file in skills)),
            *of_kind(
                PartKind.SUBAGENT, (described(file, header_of(file).values) for file in subagents)
            ),
            *commands(
                f for holder in holders for f in files_below(holder / ".cursor/commands", ".md")
            ),
        ]

    def faults(self, account: Account, folder: Path) -> list[Part]:
        return [part for part in _rules(_project(folder)) if part.fault]

    def below(self, file: Path) -> Part | None:
        is_a_rule = file.suffix == ".mdc" and "/.cursor/rules/" in str(file)
        return _nested(_rule(file))._replace(kind=PartKind.RULE) if is_a_rule else None


def _project(folder: Path) -> Path:
    return folder if (folder / ".cursor/rules").is_dir() else repository_root(folder) or folder


def _rules(project: Path) -> Iterator[Part]:
    for file in files_below(project / ".cursor/rules", ".mdc", ".md"):
        if file.name.lower() != "readme.md":
            yield _rule(file)._replace(kind=PartKind.RULE)
            yield from of_kind(PartKind.IMPORT, _links(file, project))


def _nested(part: Part) -> Part:
    return part._replace(fate=Fate.ON_DEMAND, loaded=0, why=_NESTED) if part.loaded else part


def _rule(file: Path) -> Part:
    header = read_header(read(file) or "")
    if file.suffix == ".md" and file.name != "RULE.md":
        why = "Cursor takes only .mdc files for rules. Rename it, and give it a header."
        return held_back(file, UTF16, Fate.SKIPPED, why, LoadFault.IGNORED_RULE)
    if not header.length or DISPLACED in header.faults:
        why = "No header opens it, so Cursor never applies it. Add `alwaysApply`, `globs` or a `description`."
        return held_back(file, UTF16, Fate.SKIPPED, why, LoadFault.IGNORED_RULE)
    if header.text("alwaysapply").lower() == "true":
        return whole(file, UTF16)
    if globs := header.values.get("globs"):
        shown = globs if isinstance(globs, str) else ", ".join(globs)
        return held_back(file, UTF16, Fate.ON_DEMAND, f"It loads with files that match {shown}.")
    if description := header.text("description"):
        return listed(file, UTF16, description)
    return held_back(file, UTF16, Fate.ON_DEMAND, "It loads only when you name it with @.")


def _links(file: Path, project: Path) -> Iterator[Part]:
    """An `mdc:` link brings a file of the project in with the rule."""
    document, seen = parse(read(file) or ""), set()
    for match in _FILE_LINK.finditer(document.words):
        path = match[1].lstrip("/")
        if ":" in path or path in seen:
            continue
        seen.add(path)
        at = PlaceInFile(file, document.line_of(match.start()))
        found = [p / path for p in (project, file.parent) if os.path.exists(p / path)]
        if found and path.endswith(".md") and is_inside(found[0], project):  # code gives no orders
            page = Path(os.path.normpath(found[0]))
            yield later(page, "It comes with that rule.")._replace(named_at=at)
        elif not found:
            why = f"It refers to {path}, which does not exist."
            yield Part(
                project / path, Fate.SKIPPED, why=why, fault=LoadFault.DEAD_IMPORT, named_at=at
            )


AGENT = Cursor()
