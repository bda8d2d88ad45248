"""Rules about whether an agent will load a text at all."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from notedesk.core.curate.finding import Finding
from notedesk.core.curate.workspace import Workspace
from notedesk.core.errors import NotedeskError
from notedesk.core.notes.header import read_header
from notedesk.core.notes.source import text_of
from notedesk.core.notes.tree import Tree
from notedesk.core.paths import read_file, tilde
from notedesk.core.regexes import lazy
from notedesk.core.text import count, each_line, listing

AGENTS_LIMIT = 32 * 1024

_TRIGGER = lazy(r"(?i)\buse (?:this|it)\b[^.\n]{0,30}\bwhen|\buse when\b|\bwhen to use\b")
_SKILL = lazy(r"(?:.*/)?SKILL\.md|\.\./skills/(?!README)[^/]+")
_IN_SKILLS_FOLDER = lazy(r"skills/(?!README|SKILL\.md)[^/]+")


def first_unloaded_line(tree: Tree) -> int | None:
    """Where the agent stops reading the index."""
    main, limits = tree.catalogue.main, tree.dialect.index_limits
    return _first_over(tree.text(main), *limits) if main and limits else None


def over_budget(workspace: Workspace) -> Iterator[Finding]:
    tree, host = workspace.tree, workspace.host
    main, limits = tree.catalogue.main, tree.dialect.index_limits
    if main and limits and (cut := first_unloaded_line(tree)):
        lost = [x.path for x in tree.catalogue.outlines() if x.page == main and x.line >= cut]
        message = (
            f"Only its first {limits[0]} lines or {limits[1] // 1000} KB load. "
            f"Never loaded, from line {cut}: {listing(lost, 40) or 'no entries'}."
        )
        yield Finding(
            "over-budget",
            "error",
            main,
            cut,
            message,
            brief=f"{count(len(lost), 'entry', 'entries')} cut",
        )
    files = {
        path: tree.file(path) for path in tree.namesakes("AGENTS.md") if path.endswith("AGENTS.md")
    }
    if _serves_tree(workspace) and host.agents_file not in files.values():
        files[tilde(host.agents_file, host.home)] = host.agents_file
    for name, file in files.items():
        text = _text(file)
        if cut := _first_over(text, len(text), AGENTS_LIMIT):
            size = len(text.encode()) // 1024
            message = (
                f"It is {size} KiB and Codex reads 32 KiB, so nothing from line {cut} on loads."
            )
            yield Finding("over-budget", "error", name, cut, message)


def skills(workspace: Workspace) -> Iterator[Finding]:
    tree, host = workspace.tree, workspace.host
    paths = list(filter(_SKILL.fullmatch, tree.note_paths()))
    # Notes about skills lie in such a folder too. It holds skills if most say when to use them.
    loose = list(filter(_IN_SKILLS_FOLDER.fullmatch, tree.note_paths()))
    if sum(bool(_TRIGGER.search(tree.text(path))) for path in loose) * 2 >= len(loose):
        paths += loose
    files = {path: tree.file(path) for path in paths if tree.text(path)}
    if host.is_codex:
        files |= {
            tilde(file, host.home): file for file in sorted(host.skills.glob("[!.]*/SKILL.md"))
        }
    for name, file in files.items():
        text = _text(file)
        if text and not (read_header(text).text("description") or _TRIGGER.search(text)):
            message = 'Nothing says when to use it. Add a "Use this when" line or a description.'
            yield Finding("skill-without-trigger", "warning", name, 1, message)


def _serves_tree(workspace: Workspace) -> bool:
    """The home folder's AGENTS.md has nothing to do with a stranger's tree."""
    host = workspace.host
    return host.is_codex or host.agents_file.parent != host.home


def _first_over(text: str, lines: int, size: int) -> int | None:
    totals = accumulate(len(line.encode()) for line in each_line(text))
    return next((n for n, total in enumerate(totals, 1) if n > lines or total > size), None)


def _text(file: Path) -> str:
    with suppress(NotedeskError):
        return text_of(read_file(file))
    return ""
