"""Line endings and the byte order mark: set aside for a merge, and put back after it."""

from notedesk.core.merge.edits import edits
from notedesk.core.text import split_lines

_BOM = "\ufeff"


def is_text(content: bytes) -> bool:
    try:
        return "\0" not in content.decode()
    except UnicodeDecodeError:
        return False


def normalise(content: bytes) -> str:
    return content.decode(errors="surrogateescape").removeprefix(_BOM).replace("\r\n", "\n")


def restyle(text: str, like: bytes) -> bytes:
    """`text` with the mark and line endings of `like`."""
    model = like.decode(errors="surrogateescape")
    windows, total = model.count("\r\n"), model.count("\n")
    usual = "\r\n" if windows * 2 > total else "\n"
    if windows in (0, total):
        styled = text.replace("\n", usual)
    else:  # mixed: each line that stays keeps its own ending
        originals, new = split_lines(model.removeprefix(_BOM)), split_lines(text)
        for edit in reversed(edits(split_lines(normalise(like)), new)):
            added = new[edit.new_start : edit.new_end]
            originals[edit.start : edit.end] = [line.replace("\n", usual) for line in added]
        styled = "".join(originals)
    mark = _BOM if model.startswith(_BOM) else ""
    return (mark + styled).encode(errors="surrogateescape")
