"""How each common editor is told to open a file at a line."""

import os
import shutil
from pathlib import Path

_WAYS = {
    "+{line} {file}": "vi vim nvim gvim mvim nvi vis nano pico emacs emacsclient mg micro kak joe "
    "jed ne mcedit gedit bbedit",
    "{file}:{line}": "hx helix subl sublime_text zed zeditor",
    "--goto {file}:{line}": "code code-insiders codium cursor windsurf",
    "--line {line} {file}": "kate mate idea pycharm webstorm goland clion rubymine phpstorm",
}


def arguments_for(program: str, file: Path, line: int) -> list[str]:
    """An editor that we do not know gets only the file: it might take a line for another file."""
    # Debian's `editor` is a link to the likes of `vim.basic`.
    paths = program, os.path.realpath(shutil.which(program) or program)
    names = [os.path.basename(path).partition(".")[0] for path in paths if line > 1]
    way = next((w for name in names for w, known in _WAYS.items() if name in known.split()), None)
    return [word.format(file=file, line=line) for word in (way or "{file}").split()]
