"""Lays out the end of a pass: a row for the whole, and one for each file."""

from collections.abc import Collection
from dataclasses import replace
from enum import Enum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.strings import count
from notedesk.core.desk.pass_summary import PassSummary
from notedesk.core.review.commit.pending import Pending
from notedesk.core.store.file_changes import moves_among
from notedesk.core.store.plan import Change
from notedesk.tui.actions import Keymap
from notedesk.tui.blocks import BLANK, Block, Lazy, labelled, paragraph
from notedesk.tui.diffs import change_blocks, text_lines


class Fate(Enum):
    """What a commit does with a file, in a word or two, and that word's style."""

    WHOLE = "to commit", "good"
    PARTLY = "to commit in part", "good"
    ACCEPTED = "accepted, not included", "caution"
    LEFT = "stays out", "bad"
    COMMITTED = "committed", "quiet"
    SAVED = "saved", "quiet"


class FileRow(NamedTuple):
    changes: list[Change]
    fate: Fate
    remark: str = ""
    moved_from: str = ""

    @property
    def verb(self) -> str:
        return "move" if self.moved_from else self.net.verb

    @property
    def label(self) -> str:
        return f"{self.moved_from} -> {self.net.name}" if self.moved_from else self.net.name

    @property
    def net(self) -> Change:
        first, last = self.changes[0], self.changes[-1]
        return Change(first.file, first.name, first.before, last.after)

    @property
    def blocks(self) -> list[Block]:
        remark: list[Block] = [paragraph(self.remark, "caution")] if self.remark else []
        return [*remark, *(Lazy(partial(_difference, change)) for change in self.changes)]


def _difference(change: Change) -> list[Block]:
    return change_blocks(change)[1:]  # the pane's own title names the file


def file_rows(summary: PassSummary, committed: Collection[Path]) -> list[FileRow]:
    rows: dict[Path, FileRow] = {}
    if pending := summary.pending:
        partly = "Its other changes are not shown here, and stay uncommitted."
        for file in pending.files:
            fate, remark = (Fate.PARTLY, partly) if file.is_partial else (Fate.WHOLE, "")
            rows[file.change.file] = FileRow([file.change], fate, remark)
        for file in pending.accepted:
            remark = "You accepted this text, but Notedesk did not write it."
            rows.setdefault(file.change.file, FileRow([file.change], Fate.ACCEPTED, remark))
        for _, change, reason in pending.left:
            remark = f"It stays out, because {reason.value}. This is all that differs from HEAD."
            rows.setdefault(change.file, FileRow([change], Fate.LEFT, remark))
    for path, changes in summary.changes.items():
        rows.setdefault(path, FileRow(changes, Fate.COMMITTED if path in committed else Fate.SAVED))
    return _with_moves(list(rows.values()))


def _with_moves(rows: list[FileRow]) -> list[FileRow]:
    """A deletion and a creation of much the same text are one row, if they share a fate."""
    by_name = {row.net.name: row for row in rows}
    found = moves_among([row.net for row in rows if len(row.changes) == 1])
    moves = {new: old for new, old in found.items() if by_name[new].fate is by_name[old].fate}

    def joined(row: FileRow) -> FileRow:
        if (old := moves.get(row.net.name)) is None:
            return row
        change = replace(row.net, before=by_name[old].net.before)
        return row._replace(changes=[change], moved_from=old)

    origins = set(moves.values())
    return [joined(row) for row in rows if row.net.name not in origins]


def overview_blocks(summary: PassSummary, message: str, keymap: Keymap) -> list[Block]:
    blocks: list[Block] = []
    if summary.pending:
        blocks += _commit_blocks(summary.pending, keymap)
    elif summary.git_failure:
        blocks.append(paragraph(summary.git_failure, "bad"))
    else:
        blocks.append(paragraph("This tree is not in git. Every change is already saved.", "quiet"))
    if summary.can_share_ledger:
        offer = "keeps decisions in the repository, for CI and teammates."
        blocks.append(_offer(keymap, "keep_decisions", offer))
    if summary.pending and summary.pending.files:
        if summary.monthly_page and summary.decisions:
            remark = f"The commit takes the pass's entry in {summary.monthly_page} along."
            blocks.append(labelled(("   ", ""), remark, "quiet"))
        blocks += [BLANK, *text_lines(message, [(" │ ", "quiet")])]
    if not summary.decisions:
        earlier = (
            " The list is from before it." if summary.pending and summary.pending.files else ""
        )
        return [*blocks, BLANK, paragraph(f"This pass has changed nothing.{earlier}", "quiet")]
    blocks += [BLANK, paragraph("Decided in this pass", "strong")]
    titles = (entry.title.removeprefix("Redid: ") for entry in summary.decisions)
    return [*blocks, *(labelled((" - ", "quiet"), title) for title in titles)]


def _commit_blocks(pending: Pending, keymap: Keymap) -> list[Block]:
    blocks: list[Block] = []
    if pending.obstacle:
        blocks.append(labelled((" ! ", "bad"), str(pending.obstacle)))
    elif pending.files:
        files, branch = count(len(pending.files), "file"), pending.checkout.branch
        offer = f"commits {files} to {branch}. It leaves other work alone, and never pushes."
        blocks.append(_offer(keymap, "commit", offer))
    else:
        blocks.append(paragraph("There is nothing to commit.", "quiet"))
    if others := [file for file in pending.accepted if file not in pending.files]:
        offer = f"includes {count(len(others), 'note')} that you accepted, and git does not have."
        blocks.append(_offer(keymap, "with_accepted", offer))
    if pending.left:
        left = f"{count(len(pending.left), 'file')} cannot be committed here. The list says why."
        blocks.append(labelled((" ! ", "bad"), left))
    return blocks


def _offer(keymap: Keymap, action: str, text: str) -> Block:
    return labelled((f" {keymap.key(action)} ", "key"), text)
