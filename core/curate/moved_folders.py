"""Names the folder whose move or removal left many paths dead at once."""

import os
from pathlib import Path, PurePosixPath


def folder_cause(top: Path, old: str, new: str | None) -> str:
    """In words, and the same for each path that it took along. Empty if only that path changed."""
    was, now = PurePosixPath(old).parts, PurePosixPath(new or "").parts
    gone = next(
        (n for n in range(1, len(was) + 1) if not os.path.lexists(top.joinpath(*was[:n]))), 0
    )
    if new is None:
        return f"{_folder(was[:gone])} is gone" if 0 < gone < len(was) else ""
    kept = max(n for n in range(len(was) + 1) if not n or was[-n:] == now[-n:])
    if not kept and not (top / new).is_dir():
        return ""
    # The highest folder that is gone, and below which the path is as it was.
    depth = max(len(was) - kept, gone)
    if gone and (depth < len(was) or (top / new).is_dir()):
        return f"{_folder(was[:depth])} is now {_folder(now[: len(now) - len(was) + depth])}"
    return f"files moved from {_folder(was[:-1])} to {_folder(now[:-1])}"


def _folder(parts: tuple[str, ...]) -> str:
    return "".join(f"{part}/" for part in parts) or "the top"
