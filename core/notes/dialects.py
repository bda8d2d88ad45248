"""The kinds of notes tree. A dialect is data. One that belongs to an agent is in that agent's file."""

import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from notedesk.core.notes.budget import Limit
from notedesk.core.notes.properties import PropertyForm
from notedesk.core.text.markdown.links import LinkKind

DATED_NAME = r"(?:.*/)?\d{4}-\d\d-\d\d-[^/]*"
RECORD_NAME = r"(?i)(?:adr[-_]?\d+|\d{4}(?!-\d\d\b)|\d{3}|\d{8})[-_][^/]*"
NO_NOTE = "(?!)"


class IndexLimits(NamedTuple):
    in_words: str
    first_unloaded_line: Callable[[str], int | None]
    limit: Limit | None = None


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
    index_limits: IndexLimits | None = None  # how much of the index the agent loads
    describes_a_project: bool = False  # its notes link to the project's files as if beside them
    is_one_project: bool = False  # all its notes are about one, wherever it is kept
    status_form: PropertyForm = PropertyForm.LINE
    new_path: str = "{slug}.md"
    template: str = "# {title}\n\n{body}\n"
    lessons: str = ""  # a folder for agents' lessons, where `new_path` would not suit them
    runbooks: str = "runbooks/"
    is_a_guess: bool = False  # its signs are common, so other agents' dialects are tried first
    folders: tuple[str, ...] | None = None  # where only some of the root's folders hold notes
    not_notes: tuple[str, ...] = ()  # globs
    follows_the_code: bool = False  # its pages age only while the project gets commits
    values_file: str = ""
    unasked: tuple[str, ...] = ()  # rules that make no sense here
    bare_keys: tuple[str, ...] = ()  # header keys that the agent reads as typed, and not as YAML
    kept_elsewhere: str = NO_NOTE  # a regex over the notes that a link may name outside the tree
    loads_only: tuple[str, ...] = ()  # for an agent that reads no other page
    learns_from_uncommitted: bool = False  # its agent finds a person's edits with git diff
    each_folder: "Dialect | None" = None  # where each folder in the root is a memory of its own

    @property
    def suffix(self) -> str:
        return "." + self.new_path.rpartition(".")[2]


def _most(paths: Collection[str], regex: str) -> bool:
    matching = sum(map(bool, map(re.compile(regex).fullmatch, paths)))
    return matching > 0 and matching * 2 >= len(paths) - 2


OF_NO_AGENT = (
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
        status_form=PropertyForm.HEADER,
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
        status_form=PropertyForm.SECTION,
        new_path="{number}-{slug}.md",
        template="# {title}\n\nDate: {date}\n\n## Status\n\nProposed\n\n## Context\n\n{body}\n",
        runbooks="",
    ),
    Dialect(
        "plain", "Markdown folder", lambda root, paths: True, ("INDEX.md", "index.md", "README.md")
    ),
)
# A project's instruction files, or the person's own. Their host names them, so none is recognised.
INSTRUCTIONS = Dialect(
    "instructions",
    "Instruction files",
    lambda root, paths: False,
    state_pages=NO_NOTE,
    describes_a_project=True,
    runbooks="",
)
