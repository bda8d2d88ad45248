"""Generates the hosts that the benchmarks run on. The same seed gives the same notes."""

import json
import random
import subprocess
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

# The words of an engineer's notes. Many of them set the guard and the rules looking, and find nothing.
_COMMON = """
    the to a and in is of for not that it with on be when or as if by use from this before are all
    run file test no must check an never always only each after agent review one can has was do
    should error session branch commit pattern change code first then does fails new script merge
    path issue without which command output required instead every fix rule add config workflow
    key token user default set read write validation request status line time more than into you
    hook memory step version build value now because may case limit send create name data system
    tool update skip remove missing already security passwordless ignore port login previous secretary
    instructions deploy retry timeout cache server until deprecated replaced done pending prefer
    avoid delete environment access local remote release job log message context prompt result
"""
_rng = random.Random(0)
_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
# By Zipf's law, as in real text: a few words are everywhere, and most are rare.
_WORDS = _COMMON.split()
_WORDS += ["".join(_rng.choices(_SYLLABLES, k=_rng.randint(2, 4))) for _ in range(60_000)]
_WEIGHTS = list(accumulate(1 / (rank + 2) ** 1.15 for rank in range(1, len(_WORDS) + 1)))


def word(rank: int) -> str:
    return _WORDS[rank]


def name_of(number: int) -> str:
    return f"{date(2024, 1, 1) + timedelta(number % 700)}-note-{number}.md"


def _words(rng: random.Random, least: int, most: int) -> list[str]:
    return rng.choices(_WORDS, cum_weights=_WEIGHTS, k=rng.randint(least, most))


def _sentence(rng: random.Random) -> str:
    return " ".join(_words(rng, 8, 16)).capitalize() + "."


class _Writer:
    """Markdown with each construct about as often as in a thousand notes that agents wrote."""

    def __init__(self, number: int, with_links: bool) -> None:
        self._rng = random.Random(number)
        self._earlier = number if with_links else 0

    def section(self) -> str:
        kinds = self._prose, self._bullets, self._steps, self._fields, self._code, self._table
        blocks = self._rng.choices(kinds, (30, 34, 8, 10, 14, 6), k=self._rng.choice((1, 2, 2)))
        heading = f"{self._rng.choice(('##', '##', '###'))} {self._phrase(1, 4).title()}"
        return "\n\n".join([heading, *(block() for block in blocks)])

    def _prose(self) -> str:
        return "\n".join(self._lines(1, 3))

    def _bullets(self) -> str:
        return "\n".join(f"- {line}" for line in self._lines(2, 4))

    def _steps(self) -> str:
        return "\n".join(f"{step}. {line}" for step, line in enumerate(self._lines(2, 4), 1))

    def _fields(self) -> str:
        return "\n".join(f"**{self._phrase(1, 2).title()}**: {line}" for line in self._lines(1, 3))

    def _code(self) -> str:
        lines = [
            self._rng.choice(
                (
                    f"# {self._phrase(3, 7)}",
                    f"{self._command()} --{self._name('-')} {self._path()}",
                    f'{self._name("_")} = {self._name("_")}("{self._phrase(1, 3)}")',
                    f"  {self._name('-')}: {self._rng.randrange(600)}",
                )
            )
            for _ in range(self._rng.randint(2, 10))
        ]
        return "\n".join([f"```{self._rng.choice(('bash', 'python', 'yaml'))}", *lines, "```"])

    def _table(self) -> str:
        rows = [[self._phrase(1, 2).title() for _ in range(3)], ["---"] * 3]
        rows += [
            [self._phrase(1, 3), self._inline(), self._phrase(2, 6)]
            for _ in range(self._rng.randint(2, 8))
        ]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def _lines(self, least: int, most: int) -> Iterator[str]:
        for _ in range(self._rng.randint(least, most)):
            words = _words(self._rng, 4, 12)
            words[0] = words[0].capitalize()
            for _ in range(self._rng.choice((0, 1, 1, 2))):
                words.insert(self._rng.randint(1, len(words)), self._inline())
            yield " ".join(words) + "."

    def _inline(self) -> str:
        rng = self._rng
        shares: dict[Callable[[], str], int] = {
            lambda: f"`{self._name('_')}`": 22,
            lambda: f"`{self._command()}`": 8,
            lambda: f"`{self._path()}`": 8,
            lambda: f"**{self._phrase(1, 3)}**": 20,
            lambda: f"[{self._phrase(1, 3)}]({self._other_note()})": 10,
            lambda: f"[[{self._other_note().removesuffix('.md')}]]" if self._earlier else "it": 1,
            lambda: f"https://example.com/{self._name('/')}": 1,
            lambda: str(date(2024, 1, 1) + timedelta(rng.randrange(700))): 6,
            lambda: f"(PR #{rng.randrange(2000)})": 8,
            lambda: f"{rng.randrange(100)}{rng.choice(('%', ' s', ' files'))}": 12,
            lambda: rng.choice("→—✅"): 4,
        }
        return rng.choices(list(shares), list(shares.values()))[0]()

    def _other_note(self) -> str:
        return (
            name_of(self._rng.randrange(self._earlier)) if self._earlier else "https://example.com"
        )

    def _phrase(self, least: int, most: int) -> str:
        return " ".join(_words(self._rng, least, most))

    def _name(self, joint: str) -> str:
        return joint.join(_words(self._rng, 2, 3))

    def _path(self) -> str:
        folder, suffix = self._rng.choice((("src", "py"), ("scripts", "sh"), (".github", "yml")))
        return f"{folder}/{self._name('_')}.{suffix}"

    def _command(self) -> str:
        return f"{self._rng.choice(('git', 'make', 'npm run', 'gh'))} {self._phrase(1, 2)}"


def body(number: int, size: int, with_links: bool = False) -> str:
    """Its links lead to earlier notes of a `dated_tree`."""
    writer = _Writer(number, with_links)
    parts = [f"# Note {number}\n\nMarker{number}x. {_sentence(random.Random(number))}"]
    while sum(map(len, parts)) < size - 200:
        parts.append(writer.section())
    return "\n\n".join(parts) + "\n"


def dated_tree(root: Path, notes: int) -> Path:
    """Notes of 3 KB on average, with headers, and their index. One in 50 has a stale status."""
    root.mkdir(parents=True)
    rng, index = random.Random(notes), ["# Index\n"]
    for number in range(notes):
        name, summary = name_of(number), _sentence(rng)
        header = (
            f"---\ntype: lesson\ntitle: Note {number}\ndescription: {summary}\ntimestamp: {name[:10]}\n"
            f"tags: [one, two]\nresource: host\nstatus: {'active' if number % 50 else 'pending'}\n---\n"
        )
        size = round(rng.lognormvariate(7.55, 0.75))
        (root / name).write_text(header + body(number, size, with_links=True))
        index.append(f"- [{name}]({name}) - {summary}")
    (root / "index.md").write_text("\n".join(index) + "\n")
    return root


def unkempt_tree(root: Path, notes: int) -> Path:
    """Half of the notes are missing from the index, and the entries of the rest miss a folder."""
    (root / "guides").mkdir(parents=True)
    names = [f"note-{number:05}.md" for number in range(notes)]
    for number, name in enumerate(names):
        (root / "guides" / name).write_text(body(number, 3000))
    (root / "INDEX.md").write_text("".join(f"- [{name}]({name})\n" for name in names[::2]))
    return root


def write_ledger(file: Path, lines: int) -> None:
    """As the Mind Maintainer grows one: mostly worklists, with a summary and a few decisions a run."""
    with open(file, "w") as ledger:
        ledger.writelines(json.dumps(event) + "\n" for event in _events(lines))


def _events(lines: int) -> Iterator[dict[str, object]]:
    for line in range(lines):
        kind = "preflight-summary" if line % 50 == 49 else "reconciliation-decision"
        yield {
            "schemaVersion": 1,
            "timestamp": "2026-07-05T00:00:00.000Z",
            "runId": f"run-{line // 50}",
            "policyVersion": "2026-07-05-preflight-v1",
            "eventType": kind,
            "target": "durable-note-conflict",
            "path": name_of(line % 997),
            "sharedHash": f"sha256:{line:064x}",
            "localHash": f"sha256:{line + 1:064x}",
            "decision": "preflight-worklist" if line % 50 else "merged",
            "rationale": "The note differs.",
            "recheck": "next-run",
        }


def commit(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    who = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    for arguments in (
        ["-c", "init.defaultBranch=main", "init", "-q"],
        ["add", "-A"],
        [*who, "commit", "-qm", "Change"],
    ):
        subprocess.run(["git", "-C", folder, *arguments], check=True)


def runbooks() -> dict[str, str]:
    """A 40-note Codex tree, whose first runbook is 37 KB."""
    notes = {f"runbooks/{n:02}.md": body(n, 37_000 if n == 0 else 8000) for n in range(39)}
    return notes | {
        "INDEX.md": "# Index\n\n" + "".join(f"- `{path}` - a runbook.\n" for path in notes)
    }


def merge_sides(repetitive: bool) -> list[str]:
    """Local, base and shared, of 50,000 lines, with 200 edits a side and 20 collisions."""
    rng = random.Random(0)
    base = [f"- item {n % 7}\n" if repetitive else f"- {_sentence(rng)}\n" for n in range(50_000)]
    both, sides = rng.sample(range(len(base)), 20), []
    for side in ("local", "shared"):
        lines = list(base)
        for at in both + rng.sample(range(len(base)), 180):
            lines[at] += f"- {side} {_sentence(rng)}\n"
        sides.append("".join(lines))
    return [sides[0], "".join(base), sides[1]]


def odd_notes(size: int) -> dict[str, str]:
    """Each is one construct, again and again."""
    forms = {
        "broken links": "[a](n{}.md) ",
        "a list of broken links": "- [a](n{}.md) - x\n",
        "broken wikilinks": "[[n{}]]\n",
        "links to no heading": "## h{0}\n[a](#g{0})\n",
        "one heading": "## h\nx\n",
        "a table": "|x|y|\n|-|-|\n",
        "paragraphs": "a\n\n",
        "brackets": "[",
        "paths": "`src/f{}.py` was\n",
        "passwords": 'password = "hunter{}Zq!"\n',
        "supersessions": "Superseded by n{}.md\n\n",
    }
    return {name: "".join(map(form.format, range(size)))[:size] for name, form in forms.items()}
