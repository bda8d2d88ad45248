"""`make bench`: every figure is a ratio of two timings taken in this one run.

run.py [--hike PATH] [GROUP ...]     groups: screen keys search check fix agents sync mirror backlog merge
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from statistics import median, quantiles

import pending
import trees
from terminal import Terminal

PYTHON = sys.executable
NOTEDESK = str(Path(PYTHON).with_name("notedesk"))
BARE_APP = """\
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("bare app")
Bare().run()
"""
LOAD_HEADERS = """\
import frontmatter, pathlib, sys
posts = [frontmatter.load(file) for file in pathlib.Path(sys.argv[1]).iterdir()]
"""
Timing = Callable[[], float]


def medians(runs: int, *timings: Timing) -> list[float]:
    """Taken in turns, so that a busy moment weighs on all of them alike."""
    rounds = [[timing() for timing in timings] for _ in range(runs)]
    return [median(column) for column in zip(*rounds, strict=True)]


def report(name: str, figure: float, limit: float, detail: str, at_least: bool = False) -> None:
    met = figure >= limit if at_least else figure <= limit
    target = f"{'≥' if at_least else '≤'} {limit:g}"
    print(
        f"| {name} | {figure:.2f} | {target} | {'met' if met else 'missed'} | {detail} |",
        flush=True,
    )


def ratio(name: str, ours: float, other: float, limit: float) -> None:
    report(name, ours / other, limit, f"{ours * 1000:,.0f} ms against {other * 1000:,.0f} ms")


class Bench:
    def __init__(self, home: Path, hike: str | None) -> None:
        self.home, self.hike = home, hike
        foreign = ("XDG_", "CODEX_", "NOTEDESK_", "TMUX", "PYTHONDONTWRITE")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        self.environment |= {"HOME": str(home), "LANG": "C.UTF-8"}
        self.tree = cache(self._tree)
        self.first_checks: dict[int, float] = {}  # seconds, by the number of notes

    def _tree(self, notes: int) -> Path:
        root = trees.dated_tree(self.home / f"notes-{notes}", notes)
        trees.write_ledger(root / "ledger.jsonl", notes * 10)
        (root / ".notedesk.toml").write_text('ledger = "ledger.jsonl"\n')
        time.sleep(0.1)
        self.first_checks[notes] = self.run(NOTEDESK, "check", root)
        return root

    @cached_property
    def host(self) -> Path:
        """40 notes, with local remotes, of which three wait for a person."""
        shared, skills, notes = self.home / "shared", self.home / "skills", trees.runbooks()
        trees.commit(shared, notes)
        trees.commit(skills, {"ship/SKILL.md": "Use this when shipping.\n"})
        self.run(NOTEDESK, "init", "--shared", shared, "--skills", skills)
        self.run(NOTEDESK, "sync")
        self.quiet_sync = medians(
            9, lambda: self.run(NOTEDESK, "sync"), lambda: self.run(PYTHON, "-c", "import git")
        )
        for path in list(notes)[1:4]:
            (self.home / "codex-notes" / path).write_text(notes[path].replace("Marker", "Mine"))
            trees.commit(shared, {path: notes[path].replace("Marker", "Theirs")})
        self.run(NOTEDESK, "sync")
        return self.home / "codex-notes"

    def run(self, *command: object, stdin: str = "") -> float:
        started = time.perf_counter()
        done = subprocess.run(
            list(map(str, command)),
            input=stdin.encode(),
            capture_output=True,
            env=self.environment,
            cwd=self.home,
        )
        if done.returncode and (done.stderr or not done.stdout):
            raise RuntimeError(done.stderr.decode())
        return time.perf_counter() - started

    def first_frame(self, command: list[object], *texts: str) -> float:
        with Terminal(command, self.environment) as terminal:
            return terminal.start(*texts)

    def screen(self) -> None:
        small, large = self.host, self.tree(50_000)
        self.run(NOTEDESK, "status", "--tree", large)
        bare, at_40, at_50_000 = medians(
            7,
            lambda: self.first_frame([PYTHON, "-c", BARE_APP], "bare app"),
            lambda: self.first_frame([NOTEDESK, small], "runbooks/03.md", "Theirs1x"),
            lambda: self.first_frame([NOTEDESK, large], "pending, ", "status: pending"),
        )
        ratio("First useful frame, 40 notes, against a bare Textual app", at_40, bare, 1.4)
        ratio("First useful frame, 50,000 notes, warm cache", at_50_000, bare, 2)
        if self.hike:
            hike: list[object] = [self.hike, small / "runbooks/00.md"]
            theirs, ours = medians(
                3, lambda: self.first_frame(hike, "Marker0x"), self._open_long_note
            )
            detail = f"from launch: {ours * 1000:,.0f} ms against {theirs * 1000:,.0f} ms"
            report(
                "A 37 KB note, times sooner than `hike`", theirs / ours, 5, detail, at_least=True
            )
        with Terminal([NOTEDESK, small], self.environment) as terminal:
            terminal.start("Theirs1x")
            terminal.press("2 j", "Marker0x")
            terminal.settle()
            before, drawn = terminal.cpu_seconds, terminal.drain(20)
            report("Idle: bytes to the terminal", drawn, 0, "over 20 s")
            report("Idle: % of a CPU", (terminal.cpu_seconds - before) * 5, 1, "over 20 s")
            report("Memory at 40 notes, MB", terminal.peak_megabytes, 70, "peak resident")

    def _open_long_note(self) -> float:
        with Terminal([NOTEDESK, self.host], self.environment) as terminal:
            return terminal.start("Inbox") + terminal.press("2 j", "Marker0x")

    def keys(self) -> None:
        (few, few_typed, _), (many, many_typed, memory) = (self._browse(n) for n in (50, 50_000))
        ratio("Key to paint with preview, p95, 50,000 notes against 50", many, few, 1.5)
        detail = f"{few_typed * 1000:,.0f} ms at 50 notes"
        name = "The slowest key at 50,000 notes, a search and a decision included, ms"
        report(name, many_typed * 1000, 100, detail)
        report("Memory at 50,000 notes, MB", memory, 150, "peak resident, after a full-text search")

    def _browse(self, notes: int) -> tuple[float, float, float]:
        with Terminal([NOTEDESK, self.tree(notes)], self.environment) as terminal:
            terminal.start("pending, ")
            terminal.settle()
            terminal.press("2 j", "Marker0x")
            times = []
            for number in [*range(1, 45), *range(43, -1, -1)]:
                terminal.drain(0.05)
                times.append(terminal.press("j" if len(times) < 44 else "k", f"Marker{number}x"))
            terminal.press("/ m", "match")
            terminal.settle()
            query, echoes = "marker42x", []
            for length in range(2, len(query) + 1):
                echoes.append(terminal.press(query[length - 1], query[:length]))
                time.sleep(0.1)
            terminal.settle()
            memory = terminal.peak_megabytes
            terminal.press("Escape", "Marker")
            terminal.settle()
            terminal.press("1", "pending, ")
            terminal.settle()
            decisions = [terminal.press("a", "Confirmed")]
            terminal.settle()
            terminal.press("u", "Undid")
            terminal.settle()
            return quantiles(times, n=20)[-1], max(*times, *echoes, *decisions), memory

    def search(self) -> None:
        tree = self.tree(50_000)
        queries = {"a rare word": [20_000], "a question of four words": [30, 300, 3000, 9000]}
        for name, ranks in queries.items():
            words = [trees.word(rank) for rank in ranks]
            ours = (NOTEDESK, "search", "--tree", tree, *words)
            self.run(*ours)
            timed, theirs = medians(
                5, partial(self.run, *ours), partial(self.run, "rg", "-il", words[-1], tree)
            )
            ratio(f"A warm `search` for {name}, 50,000 notes, against `rg -il`", timed, theirs, 3)
            report(
                f"Memory of a search for {name}, MB",
                self._peak_megabytes(*ours),
                150,
                "peak resident",
            )

    def _peak_megabytes(self, *command: object) -> float:
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, env=self.environment
        )
        return os.wait4(process.pid, 0)[2].ru_maxrss * 1024 / 1e6

    def fix(self) -> None:
        def timing(notes: int) -> float:
            tree = trees.unkempt_tree(Path(tempfile.mkdtemp(dir=self.home)), notes)
            seconds = self.run(NOTEDESK, "check", "--fix", tree)
            assert (tree / "INDEX.md").read_text().count("(guides/") >= notes // 2
            return seconds

        many, few = medians(3, partial(timing, 1500), partial(timing, 150))
        ratio("`check --fix`, 1,500 notes against 150", many, few, 12)

    def _cold(self, *command: object) -> float:
        shutil.rmtree(self.home / ".cache", ignore_errors=True)
        return self.run(NOTEDESK, *command)

    def check(self) -> None:
        tree, _ = self.tree(5000), self.tree(50_000)
        headers = self.home / "headers"
        shutil.copytree(tree, headers, ignore=shutil.ignore_patterns("ledger.jsonl", ".*"))
        load, cold, warm = medians(
            3,
            lambda: self.run(PYTHON, "-c", LOAD_HEADERS, headers),
            lambda: self._cold("check", headers),
            lambda: self.run(NOTEDESK, "check", headers),
        )
        ratio("`check`, 5,000 notes, cold, against python-frontmatter loading them", cold, load, 4)
        ratio("`check`, warm against cold", warm, cold, 0.25)
        tenfold, once = self.first_checks[50_000], self.first_checks[5000]
        ratio(
            "`check`, cold, 50,000 notes and 500,000 events against a tenth of each",
            tenfold,
            once,
            12,
        )

    def agents(self) -> None:
        tree = self.tree(1000)
        self.run(
            NOTEDESK,
            "note",
            "add",
            "--tree",
            tree,
            "--kind",
            "gotcha",
            "--error",
            "no table 1",
            "Migrate.",
        )
        failure = {"tool_input": {"command": "make"}, "error": "no table 2"}
        payloads = {"SessionStart": {}, "PostToolUseFailure": failure, "Stop": {}}
        payloads["UserPromptSubmit"] = {"prompt": "Migrate the table, then restart the proxy"}
        commands = {
            f"The {event} hook": ("hook", json.dumps({"hook_event_name": event} | fields))
            for event, fields in payloads.items()
        }
        for name, (command, stdin) in commands.items():
            ours = partial(self.run, NOTEDESK, command, "--tree", tree, stdin=stdin)
            timed, bare = medians(15, ours, lambda: self.run(PYTHON, "-c", "pass"))
            ratio(f"{name}, 1,000 notes, against `python -c pass`", timed, bare, 10)

    def sync(self) -> None:
        assert self.host
        ratio(
            'A no-op `sync`, 40 notes, against `python -c "import git"`', *self.quiet_sync, limit=2
        )

    def mirror(self) -> None:
        """Start-up is that of `sync --help`, which imports what a sync does and then stops."""
        for kind, options in (("plain", ()), ("encrypted", ("--key", self.home / "key"))):
            tree, remote, copy = (
                self.home / f"{kind}-{name}" for name in ("notes", "remote", "copy")
            )
            trees.dated_tree(tree, 5_000)
            self.run("git", "init", "-q", "--bare", remote)
            self.run(NOTEDESK, "mirror", "add", remote, "--tree", tree, *options)
            for _ in range(2):
                self.run(NOTEDESK, "sync", "--tree", tree)
            listing = ["git", "-C", str(remote), "for-each-ref", "--format=%(refname:short)"]
            branch = subprocess.check_output(listing, text=True).strip()
            self.run("git", "clone", "-q", "--branch", branch, remote, copy)
            time.sleep(1)  # git reads again whatever is as new as its index
            self.run("git", "-C", copy, "status")
            ours, pull, start, bare = medians(
                15,
                partial(self.run, NOTEDESK, "sync", "--tree", tree),
                partial(self.run, "git", "-C", copy, "pull", "-q"),
                partial(self.run, NOTEDESK, "sync", "--help"),
                partial(self.run, NOTEDESK, "--version"),
            )
            name = (
                f"A no-op `sync` of 5,000 mirrored notes, {kind}, less start-up, against `git pull`"
            )
            timings = (f"{seconds * 1000:,.0f} ms" for seconds in (ours, start, pull, bare))
            report(
                name,
                (ours - start) / pull,
                3,
                "{} less {}, against {}; `--version` takes {}".format(*timings),
            )

    def backlog(self) -> None:
        ratio("`sync` of 800 new notes against 80", *pending.first_sync(self.home), limit=12)
        name = "A warm `status --short` with 1,000 pending merges, against none"
        ratio(name, *pending.pending_status(self.home), limit=3)

    def merge(self) -> None:
        from notedesk.core.merge.markers import Markers, render
        from notedesk.core.merge.style import normalise, restyle
        from notedesk.core.merge.three_way import merge_texts

        files = [self.home / name for name in ("local", "base", "theirs")]

        def ours() -> float:
            started = time.perf_counter()
            contents = [file.read_bytes() for file in files]
            local, base, shared = map(normalise, contents)
            restyle(render(merge_texts(local, base, shared), Markers())[0], contents[0])
            return time.perf_counter() - started

        for name, repetitive in (("varied", False), ("repetitive", True)):
            for file, text in zip(files, trees.merge_sides(repetitive), strict=True):
                file.write_text(text)
            timed, gits = medians(7, ours, lambda: self.run("git", "merge-file", "-p", *files))
            ratio(f"Merging 50,000 {name} lines, against `git merge-file`", timed, gits, 10)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "groups",
        nargs="*",
        default=[
            "screen",
            "keys",
            "search",
            "check",
            "fix",
            "agents",
            "sync",
            "mirror",
            "backlog",
            "merge",
        ],
    )
    parser.add_argument("--hike", help="the hike command, to compare with")
    arguments = parser.parse_args()
    print("| What | Figure | Target | | Timings |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory(prefix="notedesk-bench-") as home:
        bench = Bench(Path(home), arguments.hike)
        for group in arguments.groups:
            getattr(bench, group)()


if __name__ == "__main__":
    main()
