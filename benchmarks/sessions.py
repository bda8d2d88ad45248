"""Generates Claude Code's transcripts, with the kinds and sizes of line that it writes."""

import json
import random
from collections.abc import Iterator
from pathlib import Path

import trees

LONG = 140, 6  # calls in a session of about 2 MB, and how many of them are on notes
SHORT = 4, 1  # about 150 KB, which is as short as they come


def write_sessions(memory: Path, project: Path, size: int, calls: tuple[int, int]) -> None:
    rng, notes = random.Random(0), sorted(memory.glob("*.md"))
    texts = [trees.body(seed, rng.randint(200, 8000), with_links=False) for seed in range(200)]
    number = 0
    while size > 0:
        number += 1
        place = {"timestamp": "2026-03-01T09:00:00.000Z", "cwd": str(project)}
        place["sessionId"] = f"{number:08}-0000-4000-8000-000000000000"
        records = _session(rng, texts, notes, project, *calls)
        lines = (json.dumps(record | place, separators=(",", ":")) for record in records)
        file = memory.with_name(f"{place['sessionId']}.jsonl")
        size -= file.write_text("\n".join(lines) + "\n")


def _session(
    rng: random.Random,
    texts: list[str],
    notes: list[Path],
    project: Path,
    calls: int,
    of_notes: int,
) -> Iterator[dict[str, object]]:
    def message(role: str, content: object, **more: object) -> dict[str, object]:
        usage = dict.fromkeys(map(trees.word, range(40)), 1000)
        return {"type": role, "message": {"role": role, "content": content, "usage": usage}, **more}

    yield message("user", "Mend the build")
    system = f"Your memory is in {notes[0].parent}. {' '.join(rng.sample(texts, 12))}"
    yield {"type": "api-request-shape", "shape": {"system": [{"type": "text", "text": system}]}}
    yield {
        "type": "attachment",
        "attachment": {"type": "prompt_snapshot", "systemPrompt": [system]},
    }
    on_notes = rng.sample(range(calls), of_notes)
    for call in range(calls):
        file = rng.choice(notes) if call in on_notes else project / f"src/{trees.word(call)}.py"
        name, given = rng.choice(
            [
                ("Read", {"file_path": str(file)}),
                (
                    "Bash",
                    {"command": f"cd {file.parent} && sed -n 1,80p {file.name} | grep -v '^#'"},
                ),
                ("Edit", {"file_path": str(file), "old_string": "old", "new_string": "new"}),
            ]
        )
        text, id_ = rng.choice(texts), f"toolu_{rng.getrandbits(96):x}"
        result = {"tool_use_id": id_, "type": "tool_result", "content": text}
        yield {"type": "api-request", "params": rng.choice(texts)[:1200]}
        yield message("assistant", [{"type": "text", "text": rng.choice(texts)[:600]}])
        yield message("assistant", [{"type": "tool_use", "id": id_, "name": name, "input": given}])
        yield message("user", [result], toolUseResult={"stdout": text}, promptId=str(call // 20))
