"""The kinds of notes tree. A dialect is data: adding one touches only this file."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from notedesk.core.markdown.links import LinkKind
from notedesk.core.notes.status import Form

DATED_NAME = r"(?:.*/)?\d{4}-\d\d-\d\d-[^/]*"
RECORD_NAME = r"(?i)(?:adr[-_]?\d+|\d{4}(?!-\d\d\b)|\d{3}|\d{8})[-_][^/]*"
NO_NOTE = "(?!)"


class Dialect(NamedTuple):
    name: str
    label: str
    recognise: Callable[[Path, Collection[str]], bool]  # given the root and the paths in it
    indexes: tuple[str, ...] = ()
    entry_style: LinkKind = LinkKind.INLINE  # for an index with no entry to copy
    # Each of these is a regex over a note's whole path.
    needs_title: str = NO_NOTE
    needs_header: str = NO_NOTE
    state_pages: str = r"(?i)(?:state|tasks)/(?!readme).*|todo\.md|current\.md"
    references: str = NO_NOTE  # living pages that say how things are now
    companions: tuple[str, ...] = ()  # globs beside the tree: `~/` is home, `../` its parent
    index_limits: tuple[int, int] | None = None  # lines and bytes that the agent loads
    describes_a_project: bool = False  # its notes link to the project's files as if beside them
    status_form: Form = Form.LINE
    new_path: str = "{slug}.md"
    template: str = "# {title}\n\n{body}\n"
    lessons: str = ""  # a folder for agents' lessons, where `new_path` would not suit them
    runbooks: str = "runbooks/"


def _most(paths: Collection[str], regex: str) -> bool:
    matching = sum(map(bool, map(re.compile(regex).fullmatch, paths)))
    return matching > 0 and matching * 2 >= len(paths) - 2


DIALECTS = (
    Dialect(
        "codex",
        "Codex durable notes",
        lambda root, paths: (
            root.name == "codex-notes"
            or ("INDEX.md" in paths and any(p.startswith(("runbooks/", "state/")) for p in paths))
        ),
        indexes=("INDEX.md",),
        entry_style=LinkKind.CODE,
        state_pages=r"(?i)state/current\.md|tasks/(?!readme).*|~/codex_todo\.md",
        references=r"state/.*",
        companions=("~/CODEX_TODO.md",),
        lessons="lessons/",
        new_path="decisions/{date}-{slug}.md",
        template="# {title}\n\nDate: {date}\n\n{body}\n",
    ),
    Dialect(
        "claude",
        "Claude Code memory",
        lambda root, paths: (
            "MEMORY.md" in paths or (root.name == "memory" and ".claude" in root.parts)
        ),
        indexes=("MEMORY.md",),
        needs_header=r"(?!(?:.*/)?[A-Z]{4}).*",  # notes named in capitals are people's documents
        index_limits=(200, 25_000),
        describes_a_project=True,
        status_form=Form.HEADER,
        template="---\nname: {slug}\ndescription: {description}\ntype: project\n---\n\n{body}\n",
        runbooks="",
    ),
    Dialect(
        "brain",
        "Brain",
        lambda root, paths: (
            "/.hoshi/brain/" in f"{root}/"
            or ((root / "global").is_dir() and (root / "projects").is_dir())
        ),
        needs_title=r"(?!\.\./).*",
        companions=("../skills/*.md", "../skills/*/SKILL.md"),
        new_path="global/{slug}.md",
        template="# {title}\n\nDate: {date}\n\n{body}\n",
        runbooks="global/",
    ),
    Dialect(
        "dated",
        "Dated notes",
        lambda root, paths: root.name == "agent-memory" or _most(paths, DATED_NAME),
        indexes=("index.md", "INDEX.md"),
        needs_header=DATED_NAME,
        references=rf"(?!{DATED_NAME}).*",
        status_form=Form.HEADER,
        new_path="{date}-{slug}.md",
        template=(
            "---\ntype: {kind}\ntitle: {quoted_title}\ndescription: {description}\n"
            'timestamp: {date}\ntags: []\nresource: ""\nstatus: active\n---\n\n# {title}\n\n{body}\n'
        ),
        runbooks="",
    ),
    Dialect(
        "decisions",
        "Decision records",
        lambda root, paths: _most(paths, RECORD_NAME),
        indexes=("README.md", "index.md", "INDEX.md"),
        status_form=Form.SECTION,
        new_path="{number}-{slug}.md",
        template="# {title}\n\nDate: {date}\n\n## Status\n\nProposed\n\n## Context\n\n{body}\n",
        runbooks="",
    ),
    Dialect(
        "plain", "Markdown folder", lambda root, paths: True, ("INDEX.md", "index.md", "README.md")
    ),
)
BY_NAME = {dialect.name: dialect for dialect in DIALECTS}
INDEX_NAMES = {name.lower() for dialect in DIALECTS for name in dialect.indexes}


def recognise(root: Path, paths: Collection[str]) -> Dialect:
    return next(dialect for dialect in DIALECTS if dialect.recognise(root, paths))
