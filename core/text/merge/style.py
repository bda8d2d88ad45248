"""The encoding and line endings: set aside for a merge, and put back after it."""

from notedesk.core.base.decoding import decode, text_of
from notedesk.core.base.errors import NotedeskError
from notedesk.core.base.strings import split_lines
from notedesk.core.text.merge.edits import edits


def is_text(content: bytes) -> bool:
    """Whether its lines can stand among another file's, with no doubt about their letters."""
    try:
        return "\0" not in decode(content, "strict")[0]
    except UnicodeDecodeError:
        return False


def normalise(content: bytes) -> str:
    try:
        return decode(content)[0].replace("\r\n", "\n")
    except UnicodeDecodeError:  # broken UTF-16 can be looked at, though never written back
        return text_of(content)


def restyle(text: str, like: bytes) -> bytes:
    """`text` with the encoding, mark and line endings of `like`."""
    try:
        model, form = decode(like)
        return form.encode(_with_endings(text, model))
    except UnicodeError:
        raise NotedeskError(
            "Its encoding is in doubt, so its lines cannot be mixed with others.",
            "Take one version whole, or save it as UTF-8.",
        ) from None


def _with_endings(text: str, model: str) -> str:
    windows, total = model.count("\r\n"), model.count("\n")
    usual = "\r\n" if windows * 2 > total else "\n"
    if windows in (0, total):
        return text.replace("\n", usual)
    # Mixed: each line that stays keeps its own ending.
    originals, new = split_lines(model), split_lines(text)
    for edit in reversed(edits(split_lines(model.replace("\r\n", "\n")), new)):
        added = new[edit.new_start : edit.new_end]
        originals[edit.start : edit.end] = [line.replace("\n", usual) for line in added]
    return "".join(originals)
