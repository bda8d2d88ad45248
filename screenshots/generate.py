"""Draws the screenshots from the demo: `make screenshots`."""

import asyncio
import io
import os
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

import long_runbook
import resvg_py
from rich.console import Console
from rich.terminal_theme import TerminalTheme

from notedesk.cli.demo.build import demo_host, demo_project
from notedesk.core.notes.settings.host import Host
from notedesk.core.notes.settings.project import Project
from notedesk.tui.app import Workbench
from notedesk.tui.screens.main import REACTION_TIME
from support import Desk, Site

TERMINAL = {"TERM": "xterm-256color", "COLORTERM": "truecolor"}
AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Robin"), ("EMAIL", "robin@example.org"))
}
NARROW, WIDE = (80, 24), (160, 45)
SHOTS = {
    "inbox": (NARROW, ""),
    "fit": (NARROW, "enter"),
    "clean-up": (NARROW, "slash b e c a m e enter enter"),
    "changes": (NARROW, "slash C L A U D E . enter escape j k"),
    "change-by-change": (NARROW, "slash C L A U D E . enter escape enter x a"),
    "why": (NARROW, 'slash w e b h o o k s . enter escape "'),
    "link": (WIDE, "slash o n e - w enter"),
    "resolve": (NARROW, "enter"),
    "resolve-wide": (WIDE, "enter s"),
    "notes": (WIDE, "2 j j j"),
    "history": (NARROW, "j S 4"),
}
OF_THE_PROJECT = ("inbox", "fit", "clean-up", "changes", "change-by-change", "why")
HUES = [
    (224, 108, 117),
    (152, 195, 121),
    (229, 192, 123),
    (97, 175, 239),
    (198, 120, 221),
    (86, 182, 194),
]
INK, PAPER = (220, 223, 228), (24, 26, 31)
PALETTE = TerminalTheme(PAPER, INK, [PAPER, *HUES, INK], [(92, 99, 112), *HUES, (255, 255, 255)])


def runbook_host(folder: Path) -> Host:
    """The demo's notes are short, and Resolve is for long ones."""
    site = Site(folder / "home")
    long_runbook.diverge(site)
    return site.host


def sample_for(name: str, folder: Path) -> Project:
    if name in OF_THE_PROJECT:
        return demo_project(folder, os.environ)
    is_resolve = name.startswith("resolve")
    return Project(runbook_host(folder) if is_resolve else demo_host(folder, os.environ))


async def shoot(name: str, size: tuple[int, int], keys: str) -> str:
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.dict(os.environ, TERMINAL | AUTHOR | {"HOME": f"{folder}/home"}),
    ):
        for variable in [v for v in os.environ if v.startswith(("XDG_", "NO_COLOR"))]:
            del os.environ[variable]
        app = Workbench(sample_for(name, Path(folder)))
        async with app.run_test(size=size) as pilot:
            desk = Desk(pilot)
            await desk.until(lambda: app.session.is_watching and app.session.reading)
            await desk.rests()
            await pilot.pause(REACTION_TIME)
            await desk.press("g", *keys.split())
            return export(app)


def export(app: Workbench) -> str:
    """Textual's own export would draw the terminal's colours in its default palette."""
    console = Console(width=app.size.width, record=True, file=io.StringIO(), force_terminal=True)
    console.print(
        app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
    )
    return console.export_svg(title="notedesk", theme=PALETTE)


def main() -> None:
    for name in sys.argv[1:] or SHOTS:
        size, keys = SHOTS[name]
        svg = asyncio.run(shoot(name, size, keys)).replace("Fira Code", "DejaVu Sans Mono")
        Path(__file__).with_name(f"{name}.png").write_bytes(
            bytes(resvg_py.svg_to_bytes(svg_string=svg))
        )


if __name__ == "__main__":
    main()
