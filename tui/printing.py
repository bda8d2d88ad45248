"""The three-way view on standard output, drawn as the workbench draws it."""

from typing import TextIO

from rich.segment import Segments

from notedesk.core.items import Item
from notedesk.core.merge.model import Grade
from notedesk.core.reconcile.divergence import Divergence
from notedesk.core.reconcile.inbox import base_caption, shared_caption
from notedesk.core.settings.host import Host
from notedesk.tui.blocks import BLANK, Block, Divider, paragraph
from notedesk.tui.diffs import Side, contest_lines, located, side_lines, text_lines
from notedesk.tui.evidence import evidence_blocks
from notedesk.tui.theme import Theme


def print_divergence(divergence: Divergence, item: Item, file: TextIO) -> None:
    host = divergence.area.host
    blocks: list[Block] = [
        paragraph(f"{item.kind}: {divergence.label}", "strong"),
        paragraph(item.why),
    ]
    blocks.append(
        paragraph(
            f"Last reviewed: {base_caption(divergence)}. Shared: {shared_caption(divergence)}."
        )
    )
    for part in divergence.files:
        has_base = part.merge.has_base
        for hunk, trail in located(part.shown):
            if hunk.grade is Grade.SAME:
                continue
            title = " > ".join(filter(None, (part.name, trail)))
            blocks += [BLANK, Divider([(title or divergence.path, "strong")], hunk.grade.value)]
            blocks += [paragraph("Local", "local"), *side_lines(hunk, Side.LOCAL, has_base)]
            if has_base:
                blocks += [paragraph("Last reviewed", "strong"), *text_lines(hunk.base)]
            blocks += [paragraph("Shared", "shared"), *side_lines(hunk, Side.SHARED, has_base)]
            if hunk.rules:
                blocks += [paragraph(f"Result ({hunk.reason})", "strong"), *text_lines(hunk.result)]
            elif hunk.is_open:
                blocks += [
                    paragraph("Result", "strong"),
                    *contest_lines(hunk, has_base, [("? ", "bad")]),
                ]
    _print(host, blocks, file)


def print_items(host: Host, items: list[Item], file: TextIO) -> None:
    for item in items:
        _print(
            host, [paragraph(item.why), *evidence_blocks(item.evidence())], file, whole_lines=False
        )


def _print(host: Host, blocks: list[Block], file: TextIO, whole_lines: bool = True) -> None:
    theme = Theme(host.settings.theme, host.environment, file)
    for block in blocks:
        # A pipe has no width, and whoever reads it wants each line whole.
        unwrapped = whole_lines and not (file.isatty() or isinstance(block, Divider))
        width = 100_000 if unwrapped else theme.console.width
        for row in block.rows(theme, width):
            theme.console.print(Segments(row), crop=False, end="")
            theme.console.line()
