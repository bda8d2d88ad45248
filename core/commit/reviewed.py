"""The texts that a person has accepted in so many words, which are more than Notedesk wrote."""

import os
from collections.abc import Sequence
from pathlib import Path

from notedesk.core.settings.host import Host
from notedesk.core.store.accepted import GUIDANCE, SKILLS
from notedesk.core.store.journal import JournalEntry
from notedesk.core.store.plan import Actor


def reviewed_texts(host: Host, entries: Sequence[JournalEntry]) -> dict[Path, str | None]:
    """Each file's hash, or None for a deletion. It follows the person's later edits and moves."""
    reversed_ids: set[str | None] = set()
    for entry in reversed(entries):
        if entry.id not in reversed_ids:
            reversed_ids.add(entry.undoes)
    found: dict[Path, str | None] = {}
    for entry in entries:
        if entry.by is not Actor.PERSON:
            continue
        steps = {step.name: step for step in entry.steps}
        moves = {e["notedesk"].get("renamedTo"): e["path"] for e in entry.events}
        origins = {name: steps.get(moves.get(name) or name, step) for name, step in steps.items()}
        found |= {
            Path(steps[name].file): steps[name].after
            for name, origin in origins.items()
            if found.get(Path(origin.file), "") == origin.before
        }
        for step in entry.steps:
            if step.after is None:  # that is Notedesk's own change now
                found.pop(Path(step.file), None)
        if entry.id not in reversed_ids:
            found |= {_file(host, key): hash_ for key, hash_ in entry.accepts.items()}
    return found


def _file(host: Host, key: str) -> Path:
    if key == GUIDANCE:
        file = host.agents_file
    elif key.startswith(SKILLS):
        file = host.skills / key.removeprefix(SKILLS)
    else:
        file = host.tree / host.expand(key)
    return Path(os.path.realpath(file))
