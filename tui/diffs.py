"""Draws differences with their changed words marked."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from notedesk.core.guard.masking import masked_together
from notedesk.core.guard.secrets import mask_secrets
from notedesk.core.markdown.outline import Trails
from notedesk.core.merge.model import Grade, Hunk, Merge, Side
from notedesk.core.merge.three_way import compare
from notedesk.core.merge.words import narrow, word_diff
from notedesk.core.notes.document import document_of
from notedesk.core.notes.source import text_of
from notedesk.core.store.plan import Change
from notedesk.tui.blocks import BLANK, Block, Divider, Lazy, Line, Span, paragraph

Gutter = Sequence[Span]

LOCAL: Gutter = [(" L ", "local")]
SHARED: Gutter = [(" S ", "shared")]
BOTH: Gutter = [(" = ", "quiet")]
PLAIN: Gutter = [("  ", "")]
_ADDED: Gutter = [(" + ", "good")]
_REMOVED: Gutter = [(" - ", "bad")]
_LEAD_IN = 70  # characters of unchanged text that a summary shows before the first change


def lines(spans: Iterable[Span], gutter: Gutter) -> list[Block]:
    rows: list[list[Span]] = [[]]
    for text, style in spans:
        for index, part in enumerate(text.split("\n")):
            if index:
                rows.append([])
            if part:
                rows[-1].append((part, style))
    return [Line(row, gutter) for row in (rows if rows[-1] else rows[:-1])]


def text_lines(text: str, gutter: Gutter = PLAIN, style: str = "") -> list[Block]:
    return lines([(mask_secrets(text), style)], gutter)


def marked(old: str, new: str, removals: bool = True) -> list[Span]:
    """Secrets are masked first: split into words, they would no longer be recognised."""
    spans = word_diff(mask_secrets(old), mask_secrets(new))
    return [
        (text, "" if kind == "same" else kind)
        for kind, text in spans
        if removals or kind != "removed"
    ]


def side_spans(hunk: Hunk, side: Side, has_base: bool) -> list[Span]:
    """One side against Last reviewed; in a two-way view, against the other side."""
    own, other = (hunk.local, hunk.shared) if side is Side.LOCAL else (hunk.shared, hunk.local)
    return marked(hunk.base, own) if has_base else marked(other, own, removals=False)


def side_lines(hunk: Hunk, side: Side, has_base: bool, gutter: Gutter = PLAIN) -> list[Block]:
    return lines(side_spans(hunk, side, has_base), gutter) or [
        Line([("(nothing)", "quiet")], gutter)
    ]


def contest_lines(hunk: Hunk, has_base: bool, gutter: Gutter) -> list[Block]:
    base, local, shared = (mask_secrets(side) for side in (hunk.base, hunk.local, hunk.shared))
    spans: list[Span] = []
    for part in narrow(hunk._replace(base=base, local=local, shared=shared), has_base):
        if isinstance(part, str):
            spans.append((part, ""))
        else:
            local, shared = (side.removesuffix("\n") or "nothing" for side in part)
            ending = "\n" if any(side.endswith("\n") for side in part) else ""
            spans.append((f"<<{local} | {shared}>>{ending}", "contested"))
    return lines(spans, gutter)


def located(merge: Merge) -> Iterator[tuple[Hunk, str]]:
    """Each hunk, with the headings that it stands under."""
    trails, line = Trails(document_of("".join(hunk.local for hunk in merge.hunks))), 0
    for hunk in merge.hunks:
        yield hunk, " > ".join(trails.above(line if hunk.local else line - 1))
        line += hunk.local.count("\n")


def merge_summary(merge: Merge) -> list[Block]:
    """Only the changes, conflicts first."""
    changes = [(hunk, trail) for hunk, trail in located(merge) if hunk.grade is not Grade.SAME]
    blocks: list[Block] = []
    previous = None
    for hunk, trail in sorted(changes, key=lambda change: not change[0].is_open):
        verdict = "conflict" if hunk.grade is Grade.CONFLICT else hunk.reason
        heading = f"{trail} ({verdict})" if trail and verdict else trail or hunk.reason
        blocks += [
            BLANK,
            *([paragraph(heading.strip(), "quiet")] if heading and heading != previous else []),
        ]
        previous = heading
        if merge.has_base and not (hunk.base or hunk.local):  # often a whole new note
            blocks += text_lines(hunk.shared, SHARED, "added")
        else:
            blocks.append(Lazy(partial(_hunk_summary, hunk, merge.has_base)))
    return blocks or [
        paragraph("The sides differ only in line endings or a byte order mark.", "quiet")
    ]


def _hunk_summary(hunk: Hunk, has_base: bool) -> list[Block]:
    if hunk.local == hunk.shared:
        return lines(_led_in(marked(hunk.base, hunk.local)), BOTH)
    sides = ((Side.LOCAL, hunk.local, LOCAL), (Side.SHARED, hunk.shared, SHARED))
    return [
        line
        for side, text, gutter in sides
        if text != hunk.base
        for line in lines(_led_in(side_spans(hunk, side, has_base)), gutter)
    ]


def _led_in(spans: list[Span]) -> list[Span]:
    """Cut a long unchanged opening, so that the first changed word is on screen."""
    if len(spans) > 1 and not spans[0][1] and len(spans[0][0]) > 2 * _LEAD_IN:
        return [("… " + spans[0][0][-_LEAD_IN:].partition(" ")[2], ""), *spans[1:]]
    return spans


def change_blocks(change: Change) -> list[Block]:
    """What a plan does to one file."""
    title = Divider([(f"{change.verb} {change.name}", "")])
    return [title, *difference_blocks(text_of(change.before), text_of(change.after))]


def difference_blocks(before: str, after: str) -> list[Block]:
    if not (before and after):  # a tint on every word would point out none
        return text_lines(before or after, _REMOVED if before else _ADDED)
    blocks: list[Block] = []
    hunks = compare(*masked_together(before, after)).hunks
    for index, hunk in enumerate(hunks):
        if hunk.grade is Grade.SAME:
            kept = text_lines(hunk.base, [("   ", "")], "quiet")
            head = kept[:1] if index > 0 else []
            tail = kept[-1:] if index < len(hunks) - 1 else []
            gap = [Line([("…", "quiet")], [("   ", "")])] if head and tail else []
            blocks += kept if len(kept) <= len(head + tail) else [*head, *gap, *tail]
        else:
            blocks.append(Lazy(partial(changed_lines, hunk.base, hunk.shared)))
    return (
        blocks
        if len(hunks) > 1 or hunks[0].grade is not Grade.SAME
        else [paragraph("The text is the same.", "quiet")]
    )


def changed_lines(old: str, new: str) -> list[Block]:
    if old and new:
        return lines(marked(old, new), [(" ~ ", "caution")])
    return text_lines(old, _REMOVED, "removed") if old else text_lines(new, _ADDED, "added")
