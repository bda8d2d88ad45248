"""How `sync` and `status` grow with the number of notes that differ from shared.

Each function takes an empty folder and returns two timings in seconds, the larger job's first.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import trees

NOTEDESK = [sys.executable, "-m", "notedesk.cli"]
_FOREIGN = ("XDG_", "CODEX_", "NOTEDESK_", "PYTHONDONTWRITE")


class Home:
    """A Codex host, and the repository that it shares notes with."""

    def __init__(self, folder: Path, notes: dict[str, str]) -> None:
        self.folder, self.shared, self.tree = folder, folder / "shared", folder / "codex-notes"
        trees.commit(self.shared, notes)
        self.run("init", "--shared", str(self.shared))
        self.run("sync")

    def run(self, *arguments: str) -> float:
        environment = {k: v for k, v in os.environ.items() if not k.startswith(_FOREIGN)}
        started = time.perf_counter()
        subprocess.run(
            [*NOTEDESK, *arguments],
            env=environment | {"HOME": str(self.folder)},
            cwd=self.folder,
            capture_output=True,
            check=True,
        )
        return time.perf_counter() - started


def first_sync(folder: Path, many: int = 800, few: int = 80) -> tuple[float, float]:
    """New notes arrive, and their entries go into an index that stays local."""

    def timing(count: int, turn: int) -> float:
        home = Home(folder / f"sync-{count}-{turn}", _indexed(_notes(1)))
        with open(home.tree / "INDEX.md", "a") as index:
            index.write("\nThis host keeps its own index.\n")
        trees.commit(home.shared, _indexed(_notes(count + 1)))
        seconds = home.run("sync")
        assert (home.tree / "INDEX.md").read_text().count("guides/") == count + 1
        return seconds

    turns = [(timing(many, turn), timing(few, turn)) for turn in range(3)]
    return median(turn[0] for turn in turns), median(turn[1] for turn in turns)


def pending_status(folder: Path, count: int = 1000) -> tuple[float, float]:
    """A warm `status --short` with every note pending, and with none."""
    homes = pending_home(folder / "pending", count), Home(folder / "calm", _indexed(_notes(count)))
    for home in homes:
        home.run("status", "--short")
    turns = [[home.run("status", "--short") for home in homes] for _ in range(5)]
    return median(turn[0] for turn in turns), median(turn[1] for turn in turns)


def pending_home(folder: Path, count: int) -> Home:
    """Both sides changed every note: half of them in the same line, and half far apart."""
    notes = _notes(count)
    home = Home(folder, _indexed(notes))
    for number, (path, text) in enumerate(notes.items()):
        own = text.replace("Marker", "Mine") if number % 2 else f"{text}\nOnly here.\n"
        (home.tree / path).write_text(own)
    trees.commit(home.shared, {p: text.replace("Marker", "Theirs") for p, text in notes.items()})
    home.run("sync")
    return home


def _notes(count: int) -> dict[str, str]:
    return {f"guides/{n:04}.md": trees.body(n, 3000) for n in range(count)}


def _indexed(notes: dict[str, str]) -> dict[str, str]:
    entries = "".join(f"- `{path}` - a guide.\n" for path in notes)
    return notes | {"INDEX.md": f"# Index\n\n{entries}"}
