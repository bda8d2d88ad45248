"""The block in an `AGENTS.md` that tells agents where their notes are."""

from collections.abc import Iterator

from notedesk.core.notes.source import EditableText, Splice

_BEGIN, _END = "<!-- BEGIN NOTEDESK ", "<!-- END NOTEDESK -->"
_ADVICE = """\
Your memory is the Markdown notes in `{tree}`.

- Read {index} first, and open only what is relevant to the task.
- Search the notes before you decide something again: `notedesk search TEXT`.
- When a request contradicts a note, say so before you act.
- Record a proven lesson with notedesk's `save` tool, or else `notedesk note add --kind KIND TEXT`."""


def new_block(tree: str, index: str | None) -> list[str]:
    first = f"`{tree}/{index}`" if index else "the index that `notedesk brief` prints"
    return [_opening(tree), *_ADVICE.format(tree=tree, index=first).split("\n"), _END]


def block_of(source: EditableText, tree: str) -> list[str]:
    """As a person may have edited it. Empty where that tree has none."""
    blocks = (source.lines[start:end] for start, end in _spans(source))
    return next((block for block in blocks if block[0].strip() == _opening(tree)), [])


def with_block(source: EditableText, block: list[str]) -> EditableText:
    return source if not block or block[0] in source.text else source.appended(block)


def without_blocks(source: EditableText) -> EditableText:
    """With the blank line before each."""
    return source.spliced(
        Splice(start - 1 if start and not source.lines[start - 1].strip() else start, end, [])
        for start, end in _spans(source)
    )


def _opening(tree: str) -> str:
    return f"{_BEGIN}{tree} -->"


def _spans(source: EditableText) -> Iterator[tuple[int, int]]:
    start = None
    for number, line in enumerate(source.lines):
        if line.startswith(_BEGIN):
            start = number
        elif line.strip() == _END and start is not None:
            yield start, number + 1
            start = None
