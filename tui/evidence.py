"""Draws an item's evidence and a plan's preview. Both are source, so that nothing can hide."""

from collections.abc import Iterable, Iterator
from functools import partial

from notedesk.core.errors import NotedeskError
from notedesk.core.guard.secrets import MASK, find_secrets, mask_secrets
from notedesk.core.items import Changes, Evidence, Excerpt, Preview, Remark
from notedesk.core.reconcile.skills import BACKUPS
from notedesk.core.store.plan import Change, Plan
from notedesk.core.text import count
from notedesk.tui.blocks import (
    BLANK,
    Block,
    Columns,
    Divider,
    Lazy,
    Line,
    Span,
    labelled,
    paragraph,
)
from notedesk.tui.diffs import PLAIN, change_blocks, lines, merge_summary

_BEFORE, _AFTER = 2, 12


def evidence_blocks(evidence: Iterable[Evidence]) -> list[Block]:
    """Makes the plan of any preview, so it is no work for the UI thread."""
    blocks: list[Block] = []
    for piece in evidence:
        if isinstance(piece, Remark):
            blocks.append(paragraph(piece.text, "quiet"))
        elif isinstance(piece, Excerpt):
            blocks += [BLANK, *excerpt_blocks(piece)]
        elif isinstance(piece, Changes):
            summary = merge_summary(piece.merge)
            blocks += (
                [BLANK, Divider([(piece.title, "")]), *summary[1:]] if piece.title else summary
            )
        elif isinstance(piece, Preview):
            blocks += _preview_blocks(piece)
        else:
            blocks += [BLANK, Columns([excerpt_blocks(side) for side in piece])]
    return blocks


def _preview_blocks(preview: Preview) -> list[Block]:
    try:
        writes = preview.plan().writes
    except NotedeskError as error:
        return [paragraph(str(error), "bad")]
    return [block for change in writes for block in (BLANK, Lazy(partial(change_blocks, change)))]


def excerpt_blocks(excerpt: Excerpt) -> list[Block]:
    if excerpt.marks:
        return [Divider([(excerpt.title, "")]), *lines(_pointed_out(excerpt), PLAIN)]
    numbered = source_lines(excerpt.text, excerpt.line)
    if excerpt.line:
        numbered = numbered[max(excerpt.line - 1 - _BEFORE, 0) : excerpt.line + _AFTER]
    return [Divider([(excerpt.title, "")]), *numbered]


def _pointed_out(excerpt: Excerpt) -> Iterator[Span]:
    text, position = excerpt.text, 0
    secrets = {hit.start for hit in find_secrets(text)}
    for start, end in excerpt.marks:
        yield text[position:start], ""
        yield f"<<{MASK if start in secrets else text[start:end]}>>", "contested"
        position = end
    yield text[position:], ""


def source_lines(text: str, focus: int = 0) -> list[Block]:
    rows = mask_secrets(text).removesuffix("\n").split("\n")
    digits = len(str(len(rows)))
    return [
        labelled((f">{number:{digits}} ", "key"), line, "strong")
        if number == focus
        else labelled((f" {number:{digits}} ", "quiet"), line)
        for number, line in enumerate(rows, 1)
    ]


def changes_blocks(changes: list[Change]) -> list[Block]:
    """The files by name, and then each one's difference. A backup is only a copy, so it has none."""
    shown = [change for change in changes if BACKUPS not in change.file.parts]
    names: list[Block] = [Line([(f"{c.verb:7}", "quiet"), (c.name, "")]) for c in shown]
    if backups := len(changes) - len(shown):
        names.append(paragraph(f"and {count(backups, 'file')} in skills/{BACKUPS}", "quiet"))
    return [
        *(names if len(changes) > 1 else []),
        *(Lazy(partial(change_blocks, c)) for c in shown),
    ]


def plan_blocks(plan: Plan) -> list[Block]:
    remark = [paragraph(plan.remark, "caution")] if plan.remark else []
    staging = [Line([(f"git: {s.verb} ", "quiet"), (s.path, "")]) for s in plan.staging]
    changes = [*staging, *changes_blocks(plan.writes)]
    return [
        *remark,
        *(changes or [paragraph("Only the ledger changes.", "quiet")]),
    ]
