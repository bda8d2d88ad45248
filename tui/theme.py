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
    "found": "reverse",
    "context": "none",  # the rest of a changed paragraph: dimmed, it would split a sentence
    "place": "bold dim",
    "caption": "italic dim",
    "moved": "italic blue",
    # A whole paragraph that is new or gone has a sign beside it, and needs no tint.
    "inserted": "green",
    "deleted": "red",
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
        "added": "color(157) on color(236)",
        "removed": "strike color(217) on color(236)",
        "contested": "bold color(16) on color(222)",
        "disputed": "color(223) on color(237)",
    },
    # The 256 colours hold no dark tint that is faint enough to read through.
    "dark, in full colour": {
        "added": "#c5efc9 on #1f4029",
        "removed": "strike #f0b9b9 on #47242a",
        "contested": "bold color(16) on color(222)",
        "disputed": "#f5e2b0 on #40381f",
    },
    "light": {
        "added": "color(22) on color(194)",
        "removed": "strike color(88) on color(224)",
        "contested": "bold color(16) on color(222)",
        "disputed": "color(16) on color(230)",
        "inserted": "color(22)",
        "deleted": "color(124)",
        "caution": "color(130)",
        "local": "bold color(24)",
        "markdown.code": "color(24)",
        "markdown.code_block": "color(24)",
    },
    "sixteen": {
        "added": "underline green",
        "removed": "strike red",
        "contested": "black on yellow",
        "disputed": "bold",
    },
    "none": {
        **dict.fromkeys(("added", "contested", "disputed"), "bold"),
        **dict.fromkeys(("removed", "inserted", "deleted"), "none"),
    },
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
        if tints == "dark" and environment.get("COLORTERM") in ("truecolor", "24bit"):
            tints = "dark, in full colour"
        self.console = Console(
            file=file,
            theme=RichTheme(_NAMED | _TINTS[tints if self.colour else "none"]),
            markup=False,
            emoji=False,
            highlight=False,
        )
