"""`make bench` and `make pace`: every figure is a ratio of two timings taken in this one run.

run.py [--hike PATH] [--notes DIR] [--keep DIR] [GROUP ...]
    groups: screen keys search check fix agents transcripts sync mirror backlog merge
run.py --against PATH [--notes DIR]  the pace, against another install's `notedesk`
"""

import argparse
import json
import math
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from statistics import median, quantiles

import pending
import sessions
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
# What the frame of three merges needs, of which nothing is run.
FRAME_IMPORTS = """\
import gc; gc.set_threshold(200_000)
import msgspec, pyromark, rapidfuzz.distance, notedesk.cli.workbench, notedesk.tui.app
import notedesk.core.review.reconcile.inbox, notedesk.core.text.merge.three_way
"""
LOAD_HEADERS = """\
import frontmatter, pathlib, sys
posts = [frontmatter.load(file) for file in pathlib.Path(sys.argv[1]).iterdir()]
"""
MIRROR_START = """\
import notedesk.cli.main, sys
sys.argv[1:] = "sync", "--help"
try:
    notedesk.cli.main.main()
finally:
    import notedesk.core.sync.mirror.run
"""
_FIRST_LIST = r"Notes \d"  # the count of notes comes with the first list of the inbox
Timing = Callable[[], float]


def medians(runs: int, *timings: Timing, within: float = math.inf) -> list[float]:
    """Taken in turns, so that a busy moment weighs on all of them alike.

    No further round begins that would end after `within` seconds.
    """
    started, rounds = time.perf_counter(), []
    for done in range(1, runs + 1):
        rounds.append([timing() for timing in timings])
        if (time.perf_counter() - started) / done * (done + 1) > within:
            break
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


def _size_of(tree: Path) -> str:
    return f"{sum(1 for _ in tree.rglob('*.md')):,} notes"


def key_times(*terminals: Terminal) -> list[list[float]]:
    """For each, from a key to the next note's preview: down 44 notes and up again, in turns."""
    times: list[list[float]] = [[] for _ in terminals]
    for step, number in enumerate([*range(1, 45), *range(43, -1, -1)]):
        for terminal, own in zip(terminals, times, strict=True):
            own.append(terminal.press("j" if step < 44 else "k", f"Marker{number}x"))
            terminal.drain(0.05)
    return times


class Bench:
    def __init__(
        self,
        home: Path,
        hike: str | None = None,
        notedesk: str = NOTEDESK,
        notes: Path | None = None,
    ) -> None:
        self.home, self.hike, self.notedesk, self.notes = home, hike, notedesk, notes
        home.mkdir(exist_ok=True)
        foreign = ("XDG_", "CODEX_", "NOTEDESK_", "TMUX", "PYTHONDONTWRITE")
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith(foreign)}
        self.environment |= {"HOME": str(home), "LANG": "C.UTF-8"}
        self.tree = cache(self._tree)
        self.first_checks: dict[int, float] = {}  # seconds, by the number of notes

    def _tree(self, notes: int) -> Path:
        root = self.home / f"notes-{notes}"
        if not root.exists():
            trees.dated_tree(root, notes)
            trees.write_ledger(root / "ledger.jsonl", notes * 10)
            (root / ".notedesk.toml").write_text('ledger = "ledger.jsonl"\n')
            time.sleep(0.1)
        self.first_checks[notes] = self.run(self.notedesk, "check", root)
        self.run(self.notedesk, "search", "--tree", root, "marker0x")
        return root

    def _synced_host(self) -> dict[str, str]:
        """40 notes, with local remotes."""
        shared, skills, notes = self.home / "shared", self.home / "skills", trees.runbooks()
        trees.commit(shared, notes)
        trees.commit(skills, {"ship/SKILL.md": "Use this when shipping.\n"})
        self.run(self.notedesk, "init", "--shared", shared, "--skills", skills)
        self.run(self.notedesk, "sync")
        return notes

    @cached_property
    def host(self) -> Path:
        """Three of its notes wait for a person."""
        if (self.home / "codex-notes").exists():
            return self.home / "codex-notes"
        notes = self._synced_host()
        for path in list(notes)[1:4]:
            (self.home / "codex-notes" / path).write_text(notes[path].replace("Marker", "Mine"))
            trees.commit(self.home / "shared", {path: notes[path].replace("Marker", "Theirs")})
        self.run(self.notedesk, "sync")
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

    def bare_frame(self) -> float:
        return self.first_frame([PYTHON, "-c", BARE_APP], "bare app")

    def host_frame(self) -> float:
        return self.first_frame([self.notedesk, self.host], "runbooks/03.md", "Theirs1x")

    def unseen_frame(self, tree: Path) -> float:
        return self._stranger().first_frame([self.notedesk, tree], _FIRST_LIST)

    def cpu(self, *arguments: object, stdin: str = "") -> float:
        """Of a command and its children."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.run(self.notedesk, *arguments, stdin=stdin)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime

    def first_cpu(self, *arguments: object) -> float:
        """On a tree that it has never seen."""
        return self._stranger().cpu(*arguments)

    def session_start_cpu(self, tree: Path) -> float:
        return self.cpu("hook", "--tree", tree, stdin='{"hook_event_name": "SessionStart"}')

    def _stranger(self) -> "Bench":
        return Bench(Path(tempfile.mkdtemp(dir=self.home)), notedesk=self.notedesk)

    def screen(self) -> None:
        small, large = self.host, self.tree(50_000)
        self.run(self.notedesk, "status", "--tree", large)
        unseen = self.notes or trees.dated_tree(self._stranger().home / "unseen", 1000)
        bare, imported, at_40, at_50_000, at_first, changed = medians(
            7,
            self.bare_frame,
            lambda: self.first_frame([PYTHON, "-c", FRAME_IMPORTS + BARE_APP], "bare app"),
            self.host_frame,
            lambda: self.first_frame([self.notedesk, large], _FIRST_LIST),
            partial(self.unseen_frame, unseen),
            partial(self._first_change, large),
        )
        ratio("First useful frame, 40 notes, against a bare Textual app", at_40, bare, 1.4)
        ratio("The bare app, once it has imported what that frame needs", imported, bare, 1.4)
        ratio("First frame, 50,000 notes, warm cache", at_50_000, bare, 2)
        ratio("The same, until a change on disk is listed", changed, bare, 2)
        ratio(f"First useful frame, {_size_of(unseen)} never seen", at_first, bare, 3)
        if self.hike:
            hike: list[object] = [self.hike, small / "runbooks/00.md"]
            theirs, ours = medians(
                3, lambda: self.first_frame(hike, "Marker0x"), self._open_long_note
            )
            detail = f"from launch: {ours * 1000:,.0f} ms against {theirs * 1000:,.0f} ms"
            report(
                "A 37 KB note, times sooner than `hike`", theirs / ours, 5, detail, at_least=True
            )
        with Terminal([self.notedesk, small], self.environment) as terminal:
            terminal.start("Theirs1x")
            terminal.press("2 j", "Marker0x")
            terminal.settle()
            before, drawn = terminal.cpu_seconds, terminal.drain(20)
            report("Idle: bytes to the terminal", drawn, 0, "over 20 s")
            report("Idle: % of a CPU", (terminal.cpu_seconds - before) * 5, 1, "over 20 s")
            report("Memory at 40 notes, MB", terminal.peak_megabytes, 70, "peak resident")

    def _first_change(self, tree: Path) -> float:
        added = tree / "just-added.md"
        added.write_text("# Just added\n")
        try:
            return self.first_frame([self.notedesk, tree], added.name)
        finally:
            added.unlink()
            self.run(self.notedesk, "status", "--tree", tree)

    def _open_long_note(self) -> float:
        with Terminal([self.notedesk, self.host], self.environment) as terminal:
            return terminal.start("Inbox") + terminal.press("2 j", "Marker0x")

    def keys(self) -> None:
        with self.in_notes(50) as one, self.in_notes(50_000) as other:
            times = key_times(one, other)
            (few_typed, _), (many_typed, memory) = map(self._search_and_decide, (one, other))
        few, many = (quantiles(own, n=20)[-1] for own in times)
        few_typed, many_typed = max(few_typed, *times[0]), max(many_typed, *times[1])
        ratio("Key to paint with preview, p95, 50,000 notes against 50", many, few, 1.5)
        detail = f"{few_typed * 1000:,.0f} ms at 50 notes"
        name = "The slowest key at 50,000 notes, a search and a decision included, ms"
        report(name, many_typed * 1000, 100, detail)
        report("Memory at 50,000 notes, MB", memory, 150, "peak resident, after a full-text search")

    @contextmanager
    def in_notes(self, notes: int) -> Iterator[Terminal]:
        """At rest, on the first note."""
        with Terminal([self.notedesk, self.tree(notes)], self.environment) as terminal:
            terminal.start(r"Inbox \d")
            terminal.settle()
            terminal.press("2 j", "Marker0x")
            terminal.settle()
            yield terminal

    def _search_and_decide(self, terminal: Terminal) -> tuple[float, float]:
        """The slowest key, and the memory before the decision."""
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
        terminal.press("1 / s t a l e - s t a t u s Enter", "pending, ")
        terminal.settle()
        decisions = [terminal.press("a", "Confirmed")]
        terminal.settle()
        terminal.press("u", "Undid")
        terminal.settle()
        return max(*echoes, *decisions), memory

    def search(self) -> None:
        tree = self.tree(50_000)
        queries = {"a rare word": [20_000], "a question of four words": [30, 300, 3000, 9000]}
        for name, ranks in queries.items():
            words = [trees.word(rank) for rank in ranks]
            ours = (self.notedesk, "search", "--tree", tree, *words)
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
            seconds = self.run(self.notedesk, "check", "--fix", tree)
            assert (tree / "INDEX.md").read_text().count("(guides/") >= notes // 2
            return seconds

        many, few = medians(3, partial(timing, 1500), partial(timing, 150))
        ratio("`check --fix`, 1,500 notes against 150", many, few, 12)

    def _cold(self, *command: object) -> float:
        shutil.rmtree(self.home / ".cache", ignore_errors=True)
        return self.run(self.notedesk, *command)

    def check(self) -> None:
        tree, _ = self.tree(5000), self.tree(50_000)
        headers = self.home / "headers"
        shutil.copytree(tree, headers, ignore=shutil.ignore_patterns("ledger.jsonl", ".*"))
        load, cold, warm = medians(
            3,
            lambda: self.run(PYTHON, "-c", LOAD_HEADERS, headers),
            lambda: self._cold("check", headers),
            lambda: self.run(self.notedesk, "check", headers),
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
            self.notedesk,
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
            ours = partial(self.run, self.notedesk, command, "--tree", tree, stdin=stdin)
            timed, bare = medians(15, ours, lambda: self.run(PYTHON, "-c", "pass"))
            ratio(f"{name}, 1,000 notes, against `python -c pass`", timed, bare, 10)

    def transcripts(self) -> None:
        self._transcripts("long", sessions.LONG)
        self._transcripts("short", sessions.SHORT)

    def _transcripts(self, length: str, calls: tuple[int, int]) -> None:
        from notedesk.core.notes.agents.claude import project_name

        own = self._stranger()
        (project := own.home / "shop").mkdir()
        memory = own.home / ".claude/projects" / project_name(str(project)) / "memory"
        trees.dated_tree(memory, 100)
        sessions.write_sessions(memory, project, 10**9, calls)
        usage = self.notedesk, "usage", "--tree", memory

        def first(measure: Callable[..., float]) -> float:
            shutil.rmtree(own.home / ".local", ignore_errors=True)
            return measure(*usage)

        own.run(*usage)
        cold, warm, searched, without = medians(
            11,
            partial(first, own.run),
            partial(own.run, *usage),
            partial(own.run, "rg", "-c", "-F", memory, memory.parent),
            partial(own.run, self.notedesk, "usage", "--help"),
        )
        ratio(f"A first `usage`, 1 GB of {length} transcripts, against `rg -c`", cold, searched, 5)
        ratio("The same, less start-up", cold - without, searched, 5)
        report("Its memory, MB", first(own._peak_megabytes), 100, "peak resident")
        ratio("A later `usage`, against its start-up", warm, without, 1.5)
        shutil.rmtree(own.home)

    def sync(self) -> None:
        quiet = self._stranger()
        quiet._synced_host()
        ours, bare = medians(
            9,
            partial(quiet.run, self.notedesk, "sync"),
            partial(quiet.run, PYTHON, "-c", "import git"),
        )
        ratio('A no-op `sync`, 40 notes, against `python -c "import git"`', ours, bare, 2)

    def mirror(self) -> None:
        """Start-up is that of a program that imports what such a sync does, and then stops."""
        for kind, options in (("plain", ()), ("encrypted", ("--key", self.home / "key"))):
            tree, remote, copy = (
                self.home / f"{kind}-{name}" for name in ("notes", "remote", "copy")
            )
            trees.dated_tree(tree, 5_000)
            self.run("git", "init", "-q", "--bare", remote)
            self.run(self.notedesk, "mirror", "add", remote, "--tree", tree, *options)
            for _ in range(2):
                self.run(self.notedesk, "sync", "--tree", tree)
            listing = ["git", "-C", str(remote), "for-each-ref", "--format=%(refname:short)"]
            branch = subprocess.check_output(listing, text=True).strip()
            self.run("git", "clone", "-q", "--branch", branch, remote, copy)
            time.sleep(1)  # git reads again whatever is as new as its index
            self.run("git", "-C", copy, "status")
            ours, pull, start, bare = medians(
                15,
                partial(self.run, self.notedesk, "sync", "--tree", tree),
                partial(self.run, "git", "-C", copy, "pull", "-q"),
                partial(self.run, PYTHON, "-c", MIRROR_START),
                partial(self.run, self.notedesk, "--version"),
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

    def odd(self) -> None:
        def cpu(text: str) -> float:
            tree = Path(tempfile.mkdtemp(dir=self.home))
            (tree / "a.md").write_text(f"# A\n\n{text}")
            return self.first_cpu("check", tree)

        ordinary = cpu(trees.body(0, 10**6, with_links=True))
        worst, name = max((cpu(text), name) for name, text in trees.odd_notes(10**6).items())
        what = f"A first `check` of the worst 1 MB note ({name}), CPU, against an ordinary one"
        ratio(what, worst, ordinary, 3)

    def merge(self) -> None:
        from notedesk.core.text.merge.markers import Markers, render
        from notedesk.core.text.merge.style import normalise, restyle
        from notedesk.core.text.merge.three_way import merge_texts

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


def pace(ours: Bench, theirs: Bench, notes: Path | None) -> None:
    """What a change most often slows. A slow program is timed fewer times, to keep the run short."""

    def row(name: str, now: float, then: float, bare: float = 0) -> None:
        to_bare = f"{now / bare:.2f}, from {then / bare:.2f}" if bare else ""
        times = f"{now * 1000:,.1f} ms against {then * 1000:,.1f} ms"
        print(f"| {name} | {now / then:.2f} | {times} | {to_bare} |", flush=True)

    both, tree = (ours, theirs), notes or trees.dated_tree(ours.home / "unseen", 500)
    size = _size_of(tree)
    print("| What | Ratio | Timings | Against a bare Textual app |\n| --- | --- | --- | --- |")
    for command in ("check", "changes"):
        if not subprocess.run([theirs.notedesk, command, "--help"], capture_output=True).returncode:
            timings = (partial(bench.first_cpu, command, "--tree", tree) for bench in both)
            row(f"A first `{command}`, {size}, CPU", *medians(5, *timings, within=15))
    for bench in both:
        bench.session_start_cpu(tree)
        bench.host_frame()
    timings = (partial(bench.session_start_cpu, tree) for bench in both)
    row(f"The SessionStart hook, {size}, CPU", *medians(15, *timings, within=5))
    row(
        "First frame, 40 notes",
        *medians(7, ours.host_frame, theirs.host_frame, ours.bare_frame, within=15),
    )
    timings = (partial(bench.unseen_frame, tree) for bench in both)
    row(f"First frame, {size} never seen", *medians(5, *timings, ours.bare_frame, within=10))
    with ours.in_notes(50) as one, theirs.in_notes(50) as other:
        times = key_times(one, other)
    row("Key to paint, 50 notes, median", *map(median, times))
    row("Key to paint, 50 notes, p95", *(quantiles(own, n=20)[-1] for own in times))


def _absolute(path: str) -> Path:
    return Path(path).resolve()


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
            "transcripts",
            "sync",
            "mirror",
            "backlog",
            "odd",
            "merge",
        ],
    )
    parser.add_argument("--hike", help="the hike command, to compare with")
    parser.add_argument("--against", help="another notedesk command, to compare the pace with")
    parser.add_argument(
        "--notes", type=_absolute, help="a folder of real notes, which is only read"
    )
    parser.add_argument(
        "--keep", type=_absolute, help="a home to use again, for `screen` and `keys`"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="notedesk-bench-") as home:
        if arguments.against:
            theirs = Bench(Path(home, "theirs"), notedesk=os.path.abspath(arguments.against))
            pace(Bench(Path(home, "ours")), theirs, arguments.notes)
            return
        print("| What | Figure | Target | | Timings |\n| --- | --- | --- | --- | --- |")
        bench = Bench(arguments.keep or Path(home), arguments.hike, notes=arguments.notes)
        for group in arguments.groups:
            getattr(bench, group)()


if __name__ == "__main__":
    main()
