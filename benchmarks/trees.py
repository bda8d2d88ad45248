"""Generates the hosts that the benchmarks run on. The same seed gives the same notes."""

import json
import random
import subprocess
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path

_rng = random.Random(0)
_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
# By Zipf's law, as in real text: a few words are everywhere, and most are rare.
_WORDS = ["the", "a", "to", "and", "is", "in"]
_WORDS += ["".join(_rng.choices(_SYLLABLES, k=_rng.randint(2, 4))) for _ in range(60_000)]
# Words that set the guard and the suggestions looking, each about one in a thousand.
_WORDS[100:100] = ["key", "port", "token", "limit", "send", "login", "password", "ignore"]
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def word(rank: int) -> str:
    return _WORDS[rank]


def name_of(number: int) -> str:
    return f"{date(2024, 1, 1) + timedelta(number % 700)}-note-{number}.md"


def _sentence(rng: random.Random) -> str:
    return (
        " ".join(rng.choices(_WORDS, cum_weights=_WEIGHTS, k=rng.randint(8, 16))).capitalize() + "."
    )


def body(number: int, size: int) -> str:
    """Paragraphs, lists, code, links and settings, in about the shares that real notes have."""
    rng = random.Random(number)
    parts = [f"# Note {number}\n\nMarker{number}x. {_sentence(rng)}"]
    while sum(map(len, parts)) < size - 600:
        parts.append(f"## {_sentence(rng)[:24]}\n\n" + "\n".join(_sentence(rng) for _ in range(4)))
        parts.append("\n".join(f"- {_sentence(rng)}" for _ in range(2)))
        if rng.random() < 0.3:
            parts.append(f"```sh\nrun --{rng.choice(_WORDS)} src/{rng.choice(_WORDS)}.py\n```")
    other = name_of(rng.randrange(max(number, 1)))
    parts.append(
        f"See [an earlier note]({other}). Set `{rng.choice(_WORDS)}_{number}x = {number % 90}`."
    )
    return "\n\n".join(parts) + "\n"


def dated_tree(root: Path, notes: int) -> Path:
    """Notes of about 3 KB with headers, and their index. One in 50 has a stale status."""
    root.mkdir(parents=True)
    rng, index = random.Random(notes), ["# Index\n"]
    for number in range(notes):
        name, summary = name_of(number), _sentence(rng)
        header = (
            f"---\ntype: lesson\ntitle: Note {number}\ndescription: {summary}\ntimestamp: {name[:10]}\n"
            f"tags: [one, two]\nresource: host\nstatus: {'active' if number % 50 else 'pending'}\n---\n"
        )
        (root / name).write_text(header + body(number, 3000))
        index.append(f"- [{name}]({name}) - {summary}")
    (root / "index.md").write_text("\n".join(index) + "\n")
    return root


def unkempt_tree(root: Path, notes: int) -> Path:
    """Half of the notes are missing from the index, and the entries of the rest miss a folder."""
    (root / "guides").mkdir(parents=True)
    names = [f"note-{number:05}.md" for number in range(notes)]
    for number, name in enumerate(names):
        (root / "guides" / name).write_text(body(number, 3000).rpartition("See [")[0])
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
    notes = {path: text.rpartition("See [")[0] for path, text in notes.items()}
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
