"""Rules about what tools leave behind: their own markup, and conflict markers."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import split_lines
from notedesk.core.curate.editor import Editor
from notedesk.core.curate.finding import Finding, Remedy
from notedesk.core.curate.rule import Rule
from notedesk.core.notes.document import without_code
from notedesk.core.notes.note_index import Trait
from notedesk.core.notes.page import Fact, Page
from notedesk.core.notes.source import LineCounter, line_at
from notedesk.core.store.items import Group
from notedesk.core.store.workspace import Workspace
from notedesk.core.text.merge.markers import marker_lines

_TOOL_TAG = lazy(
    r"(?m)(?<!`)(?:</(?P<closed>(?:\w+:)?(?:content|invoke|parameter|function_calls|tool_call|tool_use))>"
    r"|<(?:\w+:)?(?:invoke|parameter) name=\"[^\"\n]*\">)(?=(?:</[\w:]++>){0,20}[ \t]*$)"
)
_EXAMPLE = lazy(r"(?is)<(pre|code)\b.*?(?:</\1>|\Z)")
_OPENING_TAG = lazy(r"<([\w:]+)>")


def _leaked_markup(workspace: Workspace) -> Iterator[Finding]:
    for path, line in workspace.tree.index.facts(_FIRST_STRAY_TAG):
        strip = Remedy("apply", "removes it", "cleaned", partial(_strip, path), mechanical=True)
        message = "A tool call's markup leaked into the note."
        cause = "leaked tool-call markup"
        yield Finding("leaked-markup", "error", path, line, message, remedies=(strip,), cause=cause)


def left_markers(workspace: Workspace) -> Iterator[Finding]:
    for page in workspace.tree.index.listing(Trait.MARKERS):
        prose = without_code(workspace.tree.text(page.path))
        if markers := [marker for marker in marker_lines(prose) if marker[0][0] != "|"]:
            message = "A merge left conflict markers here. Settle them from the inbox."
            line = line_at(prose, markers[0].start())
            yield Finding("conflict-markers", "error", page.path, line, message)


def first_stray_tag(page: Page) -> int:
    """Its line, or 0."""
    is_likely = "</" in page.text or ' name="' in page.text
    prose = page.document.without_code if is_likely and _TOOL_TAG.search(page.text) else ""
    return next((line_at(prose, tag.start()) for tag in _stray_tags(prose)), 0)


_FIRST_STRAY_TAG = Fact("first stray tag", first_stray_tag, int)


def _stray_tags(prose: str) -> list[re.Match[str]]:
    """A closing tag that the note also opens is the note's own, and so is an example."""
    tags = list(_TOOL_TAG.finditer(_EXAMPLE.sub(lambda found: " " * len(found[0]), prose)))
    opened = set(_OPENING_TAG.findall(prose)) if tags else set()
    return [tag for tag in tags if tag["closed"] not in opened]


def _strip(path: str, editor: Editor, _: str) -> None:
    source = editor.source(path)
    prose = without_code(source.text)
    lines, counter = split_lines(source.raw), LineCounter(prose)
    for tag in reversed(_stray_tags(prose)):
        index = counter.at(tag.start()) - 1
        before, _, after = lines[index].rpartition(tag[0])
        lines[index] = before + after if (before + after).strip() else ""
    raw = "".join(lines)
    if not source.raw.endswith("\n"):
        raw = re.sub(r"\r?\n\Z", "", raw)
    editor.put(path, replace(source, raw=raw))


CONFLICT_MARKERS = Rule(
    "conflict-markers",
    "error",
    left_markers,
    finds="Markers that a merge left",
    cures="[Settle them in the inbox](merging.md#markers-left-in-a-note)",
    judges_instructions=True,
    word="conflict",
    harm=Group.DECIDE,
)
LEAKED_MARKUP = Rule(
    "leaked-markup",
    "error",
    _leaked_markup,
    finds="A tool call's stray tag",
    cures="**Remove it**",
    needs=[_FIRST_STRAY_TAG],
    judges_instructions=True,
    word="stray tag",
)
