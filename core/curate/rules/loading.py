"""Rules about whether an agent will load a text at all."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from notedesk.core.base.git.repository import repository_root
from notedesk.core.base.paths import tilde
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import count, listing, split_lines
from notedesk.core.curate.finding import Finding, Remedy, Severity
from notedesk.core.curate.rule import Rule
from notedesk.core.notes.agents import AGENTS, codex, owner_of
from notedesk.core.notes.agents.claude.memory import SUBAGENT_MEMORY
from notedesk.core.notes.agents.claude.signs import is_claudes
from notedesk.core.notes.agents.claude.skills import TOO_DEEP
from notedesk.core.notes.agents.prompt import LoadFault, Part, read
from notedesk.core.notes.header import read_header
from notedesk.core.notes.note import first_sentence
from notedesk.core.notes.tree import Tree
from notedesk.core.store.items import Group
from notedesk.core.store.workspace import Workspace

if TYPE_CHECKING:
    from notedesk.core.curate.editor import Editor

_TRIGGER = lazy(r"(?i)\buse (?:this|it)\b[^.\n]{0,30}\bwhen|\buse when\b|\bwhen to use\b")
_SHOWS_HOW = lazy(r"(?i)\bexample\b|\be\.g\.|`\[[^`]*\(mdc:")
_SKILL = lazy(r"(?:.*/)?SKILL\.md|\.\./skills/(?!README)[^/]+")
_IN_SKILLS_FOLDER = lazy(r"skills/(?!README|SKILL\.md)[^/]+")


def first_unloaded_line(tree: Tree) -> int | None:
    """Where the agent stops reading the index."""
    main, limits = tree.catalogue.main, tree.dialect.index_limits
    return limits.first_unloaded_line(tree.text(main)) if main and limits else None


def _cut_index(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    main, limits = tree.catalogue.main, tree.dialect.index_limits
    if main and limits and (cut := first_unloaded_line(tree)):
        entries = [x for x in tree.catalogue.outlines() if x.page == main]
        loaded = {x.path for x in entries if x.line < cut}
        lost = list(dict.fromkeys(x.path for x in entries if x.path not in loaded))
        lines = split_lines(tree.text(main))
        share = sum(map(len, lines[cut - 1 :])) / sum(map(len, lines))
        unloaded = listing(lost, 8) or "the rest of the page"
        what = count(len(lost), "entry", "entries") if lost else f"all from line {cut}"
        if knows_its_agent(workspace):
            yield Finding(
                "over-budget",
                "error",
                main,
                cut,
                f"Only its first {limits.in_words} load. Never loaded, from line {cut}: {unloaded}.",
                brief=f"{what} cut",
                headline=_what_arrives(tree, 1 - share, loaded, lost),
                lost=share,
                can_be_fitted=True,
            )
        else:
            message = (
                "Nothing says which agent loads this page. Claude Code would load only its first "
                f"{limits.in_words}. At risk, from line {cut}: {unloaded}."
            )
            brief = f"{what} at risk"
            yield Finding(
                "over-budget", "warning", main, cut, message, brief=brief, can_be_fitted=True
            )


def knows_its_agent(workspace: Workspace) -> bool:
    """Many agents keep a MEMORY.md, each with its own limit or none."""
    host, tree = workspace.host, workspace.tree
    if host.chosen_dialect or not tree.dialect.is_a_guess:
        return True
    return is_claudes(host.account, tree.root, map(tree.text, tree.note_paths()))


def _what_arrives(tree: Tree, share: float, loaded: set[str], lost: list[str]) -> str:
    def rules_among(paths: Iterable[str]) -> int:
        return sum(tree.is_note(path) and tree.page(path).is_standing_rule for path in paths)

    who = f"The subagent {tree.root.name}" if tree.dialect is SUBAGENT_MEMORY else "Your agent"
    said = f"{who} loads {min(round(share * 100), 99)}% of its index"
    if not (missing := rules_among(lost)):
        return f"{said}."
    given = rules_among(loaded)
    if given + missing == 1:
        return f"{said}, and not your one rule."
    return f"{said}, and {given or 'none'} of your {given + missing:,} rules."


def _cut_inner_indexes(tree: Tree) -> Iterator[Finding]:
    if (inner := tree.dialect.each_folder) and (limits := inner.index_limits):
        for page in tree.namesakes(inner.indexes[0]):
            if page.count("/") == 1 and (cut := limits.first_unloaded_line(tree.text(page))):
                message = f"Only its first {limits.in_words} load, so nothing from line {cut} on."
                yield Finding("over-budget", "error", page, cut, message)


def _unloaded(workspace: Workspace) -> Iterator[Finding]:
    """What an agent silently drops, among the files that belong with this tree."""
    tree, seen = workspace.tree, set()
    yield from _cut_index(workspace)
    yield from _cut_inner_indexes(tree)
    for part in (*_parts_beside(workspace), *_guidance_parts(workspace)):
        if not part.fault:
            continue
        file, line = part.named_at or (part.file, part.lost[0] if part.lost else 1)
        name = _name(workspace, file)
        target = _name(workspace, part.file) if part.named_at else None
        is_the_index = name == tree.main_index and tree.dialect.index_limits  # it has its own rule
        key = part.fault, os.path.realpath(file), target
        if key not in seen and not is_the_index:
            seen.add(key)
            severity: Severity = "error" if part.fault is LoadFault.OVER_BUDGET else "warning"
            is_cut = bool(part.lost and part.loaded)
            yield Finding(
                part.fault.value,
                severity,
                name,
                line,
                part.why,
                target=target,
                brief=target or (f"{part.loaded * 100 // part.size}% loads" if is_cut else ""),
                lost=1 - part.loaded / part.size if is_cut else 0,
                cause=_cause(workspace, part),
                is_minor=_costs_nothing(workspace, part),
                remedies=_cures(workspace, part),
                can_be_fitted=bool(part.limit and part.lost and tree.has(name)),
            )


def _costs_nothing(workspace: Workspace, part: Part) -> bool:
    """A dead import of what loads anyway, or an `mdc:` link that only shows how to write one."""
    if part.fault is not LoadFault.DEAD_IMPORT or not part.named_at:
        return False
    file, line = part.named_at
    typed = os.path.relpath(part.file, file.parent)
    meant = file.parent.parent / typed
    if os.path.isfile(meant) and workspace.always_loads(_name(workspace, meant)):
        return True
    words = "".join(split_lines(read(file) or "")[line - 1 : line])
    return "(mdc:" in words and bool(_SHOWS_HOW.search(words))


def _cause(workspace: Workspace, part: Part) -> str:
    if part.fault is LoadFault.IGNORED_RULE:
        return first_sentence(part.why).rstrip(".")
    if part.fault is not LoadFault.REFUSED_SKILL:
        return ""
    if part.why == TOO_DEEP:
        return f"{_name(workspace, part.file.parents[2])}/ is sorted into groups"
    return part.why.replace("this skill", "a skill").rstrip(".")


def _cures(workspace: Workspace, part: Part) -> tuple[Remedy, ...]:
    """Only the tree that reviews the skills moves them."""
    can_move = part.why == TOO_DEEP and workspace.host.holds_instructions
    return (_moving_up(part.file.parents[2]),) if can_move else ()


@cache  # the findings of one folder share one edit
def _moving_up(holder: Path) -> Remedy:
    def edit(editor: "Editor", _: str) -> None:
        from notedesk.core.curate.ungrouping import ungroup

        ungroup(editor, holder)

    return Remedy(
        "apply", "moves them out of their groups", "moved", edit, confirm=True, may_leave_some=True
    )


def _parts_beside(workspace: Workspace) -> Iterator[Part]:
    """A person's own files have nothing to do with a stranger's tree, so they go with their own."""
    host, root = workspace.host, workspace.tree.root
    if host.instructions is not None:
        yield from (part for each in host.instructions.values() for _, part in each.uses)
        return
    account, owner = host.account, owner_of(workspace.tree.dialect)
    start = (owner.start_folder(root) if owner else None) or repository_root(root)
    project = start if start and not account.home.is_relative_to(start) else None
    if host.project and workspace.tree.dialect.index_limits:
        return  # its index has a rule of its own, and the project's files a tree of their own
    for agent in sorted(AGENTS.values(), key=lambda agent: agent is not owner):
        if host.project and agent is not owner:
            return
        is_own = agent is owner and (host.is_codex or root in agent.personal_memories(account))
        if is_own or (project and (agent is owner or agent.reads_any_project)):
            for part in agent.faults(account, project or host.home):
                file = part.named_at.file if part.named_at else part.file
                if is_own or (project and file.is_relative_to(root if host.project else project)):
                    yield part


def _guidance_parts(workspace: Workspace) -> list[Part]:
    tree, host = workspace.tree, workspace.host
    if host.holds_instructions:
        return []
    files = [tree.file(path) for path in tree.namesakes("AGENTS.md") if path.endswith("AGENTS.md")]
    files += [host.agents_file] if _serves_tree(workspace) else []
    return [codex.alone(host.account, file) for file in files]


def _name(workspace: Workspace, file: Path) -> str:
    root = workspace.tree.root
    if workspace.host.holds_instructions:
        return workspace.host.spelled(file)
    is_in_tree = file.is_relative_to(root)
    return str(file.relative_to(root)) if is_in_tree else tilde(file, workspace.host.home)


def _skills(workspace: Workspace) -> Iterator[Finding]:
    tree, host = workspace.tree, workspace.host
    likely = [path for path in tree.note_paths() if "skill" in path.lower()]
    paths = list(filter(_SKILL.fullmatch, likely))
    # Notes about skills lie in such a folder too. It holds skills if most say when to use them.
    loose = list(filter(_IN_SKILLS_FOLDER.fullmatch, likely))
    if sum(bool(_TRIGGER.search(tree.text(path))) for path in loose) * 2 >= len(loose):
        paths += loose
    files = {path: tree.file(path) for path in paths if tree.text(path)}
    if host.is_codex:
        files |= {
            tilde(file, host.home): file for file in sorted(host.skills.glob("[!.]*/SKILL.md"))
        }
    for name, file in files.items():
        text = read(file) or ""
        if text and not (read_header(text).text("description") or _TRIGGER.search(text)):
            message = 'Nothing says when to use it. Add a "Use this when" line or a description.'
            yield Finding("skill-without-trigger", "warning", name, 1, message)


def _serves_tree(workspace: Workspace) -> bool:
    """The home folder's AGENTS.md has nothing to do with a stranger's tree."""
    host = workspace.host
    return host.is_codex or (host.agents_file.parent != host.home and not host.project)


OVER_BUDGET = Rule(
    "over-budget",
    "error",
    _unloaded,
    finds=(
        "Index entries that never load; any file over [its agent's "
        "limit](loads.md#what-each-agent-loads)"
    ),
    judges_instructions=True,
    cures="[Fit it](fit.md)",
    word="cut",
    harm=Group.NOT_LOADED,
)
DEAD_IMPORT = Rule(
    "dead-import",
    "warning",
    _unloaded,
    finds="An `@import` or an `mdc:` link to a missing file; an import that is not followed",
    judges_instructions=True,
    word="import",
    harm=Group.NOT_LOADED,
)
REFUSED_SKILL = Rule(
    "refused-skill",
    "warning",
    _unloaded,
    finds="An installed skill, command or subagent that its agent leaves out, or cannot describe",
    judges_instructions=True,
    cures="Move skills out of their groups, with the links to them",
    word="refused",
    harm=Group.NOT_LOADED,
)
IGNORED_RULE = Rule(
    "ignored-rule",
    "warning",
    _unloaded,
    finds="A rule that its agent passes over, for its header or its name",
    judges_instructions=True,
    word="ignored",
    harm=Group.NOT_LOADED,
)
SKILL_WITHOUT_TRIGGER = Rule(
    "skill-without-trigger",
    "warning",
    _skills,
    finds=(
        'A skill with no "use this when" and no description. A plain file in `skills/` is one'
        " if most there have a trigger"
    ),
    word="no trigger",
)
