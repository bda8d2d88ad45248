"""Notes that are too large to read, or that say what already loads."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path

from notedesk.core.base.paths import tilde
from notedesk.core.base.strings import count
from notedesk.core.curate import moves, sections
from notedesk.core.curate.comparing import quoted_line, speaks_of_now
from notedesk.core.curate.deleting import delete_all
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.instruction_page import project_of
from notedesk.core.curate.page_kinds import is_record
from notedesk.core.curate.rule import Rule
from notedesk.core.notes.agents import AGENTS, owner_of
from notedesk.core.notes.agents.agent import Agent
from notedesk.core.notes.agents.prompt import Fate, Part, PartKind, read
from notedesk.core.notes.document import document_of
from notedesk.core.notes.page import Fact, Page
from notedesk.core.notes.statements import statements_of, words_in
from notedesk.core.store.items import Excerpt, Group
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.markdown.document import Role

_BYTES_IN_A_TOKEN = 4  # at most, so a note that is reported is surely too large
_LARGE = 50_000  # bytes; only these sizes are kept
_MOSTLY = 0.75  # of a note's words
_FEWEST_WORDS = 6
_LONGEST_LESSON = 3000  # characters
_SAMPLED = 24
_NO_LESSON = (Role.HEADER, Role.HEADING)


def _statements(text: str) -> list[tuple[str, int, int]]:
    """For each sentence: its words, how many they are, and its line."""
    return [
        (each.key, each.key.count(" ") + 1, each.line + 1)
        for each in statements_of(text)
        if each.role not in _NO_LESSON
    ]


def _sample(page: Page) -> list[str]:
    """Pairs of words from all over a lesson. They spare parting most notes into sentences."""
    if len(page.text) > _LONGEST_LESSON:
        return []
    lines = zip(page.document.lines, page.document.roles, strict=True)
    words = words_in("\n".join(line for line, role in lines if role not in _NO_LESSON))
    return [
        " ".join(words[at : at + 2]) for at in range(0, len(words) - 1, len(words) // _SAMPLED + 1)
    ]


_SAMPLE = Fact("sampled word pairs", _sample, list[str])
_LARGE_SIZE = Fact("large size", lambda page: page.size * (page.size > _LARGE), int)


def _too_large(workspace: Workspace) -> Iterator[Finding]:
    tree, owner = workspace.tree, owner_of(workspace.tree.dialect)
    if not (owner and owner.longest_read):
        return
    for path, size in tree.index.facts(_LARGE_SIZE):
        tokens = size // _BYTES_IN_A_TOKEN
        if tokens > owner.longest_read and tree.is_note(path) and tree.is_current(path):
            parts = len(sections.top_sections(document_of(tree.text(path))))
            does = f"splits it at its {parts} top headings"
            split = Remedy("apply", does, "split", partial(_split, path), confirm=True)
            yield Finding(
                "too-large",
                "suggestion",
                path,
                1,
                f"It has {count(size, 'byte')}, or some {round(tokens, -3):,} tokens, and "
                f"{owner.label} reads at most {owner.longest_read:,} at once."
                + " Give it headings, and it can be split."
                * (parts < 2),
                brief=f"{size // 1000:,} KB",
                remedies=(split,) * (parts > 1),
                is_minor=is_record(tree, path),  # nobody needs the whole of a log
            )


def _split(path: str, editor: Editor, _: str) -> None:
    sections.split(editor, path)


def _already_loaded(workspace: Workspace) -> Iterator[Finding]:
    tree = workspace.tree
    pages = [(part, text) for part in _always_loaded(workspace) if (text := read(part.file))]
    said = {key: (p, text, line) for p, text in pages for key, _, line in _statements(text)}
    pairs = {" ".join(pair) for key in said for pair in pairwise(key.split())}
    for path, sample in tree.index.facts(_SAMPLE) if said else ():
        if sum(pair in pairs for pair in sample) * 3 <= len(sample):
            continue
        statements = _statements(tree.text(path))
        known = [(key, words, line) for key, words, line in statements if key in said]
        words, all_words = (sum(each[1] for each in own) for own in (known, statements))
        if words < max(_FEWEST_WORDS, _MOSTLY * all_words) or not speaks_of_now(tree, path):
            continue
        key, _, line = max(known, key=lambda each: each[1])
        part, text, there = said[key]
        # A note may be loaded itself: through an import, or as the other name of a rule.
        if not tree.is_note(path) or any(p.file.samefile(tree.file(path)) for p, _ in pages):
            continue
        name, own = (
            tilde(part.file, workspace.host.account.home),
            [x for k, _, x in statements if k not in said],
        )
        if own:
            quote = quoted_line(tree, path, own[0])
            more = f", and {count(len(own) - 1, 'more sentence')}" * bool(own[1:])
            message = f"says {words / all_words:.0%} of this. The note adds to it in {quote}{more}."
            cure = Remedy("apply", "archives it", "archived", partial(_archive, path), confirm=True)
        else:
            message = f"says all of this, such as {quoted_line(tree, path, line)}."
            cure = Remedy("apply", "deletes it", "deleted", partial(_delete, path), confirm=True)
        yield Finding(
            "already-loaded",
            "suggestion",
            path,
            line,
            f"{name} always loads, and at line {there} {message}",
            target=name,
            brief=f"{part.file.name} says it",
            remedies=(cure,),
            elsewhere=[Excerpt(name, text, there)].copy,
        )


def _always_loaded(workspace: Workspace) -> list[Part]:
    agents, place = _readers(workspace)
    parts = (part for agent in agents for part in agent.prompt(workspace.host.account, place))
    return [p for p in parts if p.fate is Fate.LOADED and p.kind is not PartKind.MEMORY]


def _readers(workspace: Workspace) -> tuple[list[Agent], Path]:
    """Wherever the notes are used, so one project's files do not count for a memory of them all."""
    host, dialect = workspace.host, workspace.tree.dialect
    owner, root = owner_of(dialect), project_of(host, workspace.tree)
    is_its_own = root and (dialect.is_one_project or host.tree.is_relative_to(root))
    place = root if root and is_its_own else host.account.home
    agents = (
        [owner] if owner else [a for a in AGENTS.values() if a.reads_any_project and is_its_own]
    )
    return agents, place


def _archive(path: str, editor: Editor, _: str) -> None:
    moves.archive(editor, [path])


def _delete(path: str, editor: Editor, _: str) -> None:
    delete_all(editor, [path])


TOO_LARGE = Rule(
    "too-large",
    "suggestion",
    _too_large,
    finds="A note that is [too large for its agent to read at once](reshape.md#what-the-inbox-suggests)",
    cures="Split it",
    needs=[_LARGE_SIZE],
    word="large",
    harm=Group.NOT_LOADED,
)
ALREADY_LOADED = Rule(
    "already-loaded",
    "suggestion",
    _already_loaded,
    finds="A note whose sentences an instruction file that always loads already has",
    cures="Delete it; or archive it, if it says a little more",
    needs=lambda workspace: [_SAMPLE] if _readers(workspace)[0] else [],
    word="repeated",
)
