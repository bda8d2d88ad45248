"""The named styles that text is drawn in."""

from collections.abc import Mapping
from enum import StrEnum
from typing import TextIO

from rich.console import Console
from rich.theme import Theme as RichTheme

_NAMED = {
    "quiet": "dim",
    "strong": "bold",
    "key": "bold blue",
    "cursor": "reverse",
    "local": "bold cyan",
    "shared": "bold magenta",
    "good": "green",
    "caution": "yellow",
    "bad": "bold red",
    "markdown.code": "cyan",
    "markdown.code_block": "cyan",
    "markdown.h1": "bold underline",
    "markdown.h2": "bold",
    "markdown.link_url": "dim",
    "markdown.link": "underline",
}
# A tint sets both colours, so it is legible even where the guess at the background is wrong.
_TINTS = {
    "dark": {
        "added": "bold color(194) on color(22)",
        "removed": "strike color(224) on color(88)",
        "contested": "bold color(16) on color(221)",
    },
    "light": {
        "added": "bold color(22) on color(194)",
        "removed": "strike color(88) on color(224)",
        "contested": "bold color(16) on color(222)",
        "caution": "color(130)",
        "local": "bold color(24)",
        "markdown.code": "color(24)",
        "markdown.code_block": "color(24)",
    },
    "sixteen": {
        "added": "black on green",
        "removed": "strike bright_white on red",
        "contested": "black on yellow",
    },
    "none": {"added": "bold", "removed": "none", "contested": "bold"},
}


class Tone(StrEnum):
    """Of a message. Each is also the name of a style."""

    PLAIN = ""
    GOOD = "good"
    CAUTION = "caution"
    BAD = "bad"


class Theme:
    def __init__(
        self, setting: str, environment: Mapping[str, str], file: TextIO | None = None
    ) -> None:
        """With `file`, for printing there; without, for the workbench."""
        # COLORFGBG ends in the background's colour number, where the terminal sets it.
        light_hint = environment.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
        self.light = setting == "light" or (setting == "auto" and light_hint)
        self.colour = not environment.get("NO_COLOR") and (file is None or file.isatty())
        rich_palette = "256" in environment.get("TERM", "256") or environment.get("COLORTERM")
        tints = ("light" if self.light else "dark") if rich_palette else "sixteen"
        self.console = Console(
            file=file,
            theme=RichTheme(_NAMED | _TINTS[tints if self.colour else "none"]),
            markup=False,
            emoji=False,
            highlight=False,
        )
