"""Draws an item's evidence and a plan's preview. Both are source, so that nothing can hide."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from io import BytesIO
from itertools import accumulate
from typing import overload

from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import count
from notedesk.core.review.reconcile.skills import BACKUPS
from notedesk.core.store.file_changes import ShownChange, file_changes
from notedesk.core.store.items import (
    BeforeAndAfter,
    Changes,
    Evidence,
    Excerpt,
    Preview,
    QuotedLine,
    Remark,
)
from notedesk.core.store.plan import Change, Plan
from notedesk.core.text.guard.secrets import MASK, find_secrets, mask_secrets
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
from notedesk.tui.diffs import PLAIN, change_blocks, difference_blocks, lines, merge_summary
from notedesk.tui.sheet import Sheet, Wrapping

_BEFORE, _AFTER = 2, 12
_MOST_NAMES_FIRST = 8


def evidence_blocks(
    evidence: Iterable[Evidence], wrapping: Wrapping = Wrapping.FLOWED
) -> list[Block]:
    """Makes the plan of any preview, so it is no work for the UI thread."""
    blocks: list[Block] = []
    masked = cache(mask_secrets)  # many lines may be quoted from one long file
    for piece in evidence:
        if isinstance(piece, Remark) and piece.is_heading:
            blocks += [BLANK, Divider([(piece.text, "strong")])]
        elif isinstance(piece, Remark):
            blocks.append(paragraph(piece.text, "quiet"))
        elif isinstance(piece, Excerpt):
            blocks += [BLANK, *excerpt_blocks(piece)]
        elif isinstance(piece, QuotedLine):
            quoted = "".join(masked(piece.text).split("\n")[piece.line - 1 : piece.line])
            blocks += [
                BLANK,
                paragraph(f"{piece.path}:{piece.line}", "quiet"),
                paragraph(quoted.strip()),
            ]
        elif isinstance(piece, Changes):
            summary = merge_summary(Sheet(piece.merge, piece.path, wrapping), piece.names)
            blocks += (
                [BLANK, Divider([(piece.title, "")]), *summary[1:]] if piece.title else summary
            )
        elif isinstance(piece, BeforeAndAfter):
            blocks += [BLANK, *difference_blocks(*piece, wrapping)]
        elif isinstance(piece, Preview):
            blocks += _preview_blocks(piece, wrapping)
        else:
            blocks += [BLANK, Columns([excerpt_blocks(side) for side in piece])]
    return blocks


def _preview_blocks(preview: Preview, wrapping: Wrapping) -> list[Block]:
    try:
        writes = preview.plan().writes
    except NotedeskError as error:
        return [paragraph(str(error), "bad")]
    return [
        block
        for each in file_changes(writes)
        for block in (BLANK, Lazy(partial(_file_blocks, each, wrapping)))
    ]


def _file_blocks(each: ShownChange, wrapping: Wrapping = Wrapping.FLOWED) -> list[Block]:
    title = Divider([(f"{each.verb} {each.label}", "")])
    return [title] if each.is_only_moved else [title, *change_blocks(each.change, wrapping)[1:]]


def excerpt_blocks(excerpt: Excerpt) -> list[Block]:
    if excerpt.marks:
        return [Divider([(excerpt.title, "")]), *lines(_pointed_out(excerpt), PLAIN)]
    numbered: Sequence[Block] = SourceLines(mask_secrets(excerpt.text), excerpt.line)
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


class SourceLines(Sequence[Block]):
    """A masked text with line numbers. A line becomes a block only when it is asked for."""

    def __init__(self, text: str | bytes, focus: int = 0) -> None:
        """Bytes are UTF-8. A large file need then never be held twice."""
        content = text if isinstance(text, bytes) else text.encode(errors="replace")
        self._content, self._focus = content or b"\n", focus
        self._starts = array("L", accumulate(map(len, BytesIO(self._content)), initial=0))

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, at: int) -> Block: ...
    @overload
    def __getitem__(self, at: slice) -> list[Block]: ...
    def __getitem__(self, at: int | slice) -> Block | list[Block]:
        numbers = range(1, len(self) + 1)[at]
        return self._line(numbers) if isinstance(numbers, int) else list(map(self._line, numbers))

    def _line(self, number: int) -> Block:
        raw = self._content[self._starts[number - 1] : self._starts[number]]
        line = raw.removesuffix(b"\r\n").removesuffix(b"\n").decode(errors="replace")
        label = f"{number:{len(str(len(self)))}} "
        if number == self._focus:
            return labelled((f">{label}", "key"), line, "strong")
        return labelled((f" {label}", "quiet"), line)


def changes_blocks(changes: list[Change]) -> list[Block]:
    """The files by name, and then each one's difference. A backup is only a copy, so it has none."""
    own = [change for change in changes if BACKUPS not in change.file.parts]
    files = file_changes(own)
    names: list[Block] = [labelled((f" {each.verb:7}", "quiet"), each.label) for each in files]
    if backups := len(changes) - len(own):
        names.append(paragraph(f"and {count(backups, 'file')} in skills/{BACKUPS}", "quiet"))
    differences = [Lazy(partial(_file_blocks, each)) for each in files if not each.is_only_moved]
    if len(names) == len(differences) == 1:
        return [*differences]
    if len(names) > _MOST_NAMES_FIRST:  # they would push the edits off the screen
        verbs = Counter(each.verb for each in files)
        tally = ", ".join(f"{verb} {count(number, 'file')}" for verb, number in verbs.items())
        ending = [Divider([("Every file", "")]), *names]
        return [paragraph(f"{tally.capitalize()}."), *differences, *ending]
    return [*names, *differences]


def plan_blocks(plan: Plan) -> list[Block]:
    remark = [paragraph(plan.remark, "caution")] if plan.remark else []
    staging = [Line([(f"git: {s.verb} ", "quiet"), (s.path, "")]) for s in plan.staging]
    changes = [*staging, *changes_blocks(plan.writes)]
    return [
        *remark,
        *(changes or [paragraph("No file changes. Only the decision is recorded.", "quiet")]),
    ]
