"""What arrived, beside what `loads` says."""

import json
import os
from collections import defaultdict
from itertools import groupby
from pathlib import Path

from clients.layout import MARKER, Role
from notedesk.core.notes.agents import AGENTS
from notedesk.core.notes.agents.agent import Account
from notedesk.core.notes.agents.prompt import Fate

RECORDED = Path(__file__).with_name("recorded.json")
AT_START, LATER, NEVER = "s", "l", "n"
_IN_WORDS = {AT_START: "at the start", LATER: "later", NEVER: "never"}


def arrivals(client, layout, turns):
    """For each marker in order, when it reached the model; as runs, such as `3s 1n`."""
    sent = (client.without_echoes(json.dumps(each)) for each in (turns[0], turns))
    first, every = ({int(n) for n in MARKER.findall(text)} for text in sent)
    numbers = range(len(layout.markers))
    each = (AT_START if n in first else LATER if n in every else NEVER for n in numbers)
    return " ".join(f"{len(list(run))}{when}" for when, run in groupby(each))


def disagreements(agent, layout, runs):
    """A line arrives when the last of its markers does."""
    parts, lines = defaultdict(list), defaultdict(list)
    for part in AGENTS[agent].prompt(Account(layout.home, layout.variables), layout.start):
        parts[os.path.realpath(part.file)].append(part)
    real = {file: os.path.realpath(file) for file in {marker.file for marker in layout.markers}}
    each = "".join(run[-1] * int(run[:-1]) for run in runs.split())
    for marker, when in zip(layout.markers, each, strict=True):
        lines[marker].append(NEVER if when == LATER and marker.role is not Role.TEXT else when)
    order = list(_IN_WORDS).index
    for marker, whens in lines.items():
        ours = parts[real[marker.file]]
        said = min((_expected(marker, part) for part in ours), key=order, default=NEVER)
        if said != (seen := max(whens, key=order)):
            verdict = "; ".join(f"{part.fate}. {part.why}" for part in ours) or "nothing."
            yield (
                f"{marker.file.relative_to(layout.home)}:{marker.line}: its "
                f"{marker.role.name.lower()} arrived {_IN_WORDS[seen]}. We say: {verdict}"
            )


def _expected(marker, part):
    if marker.role is Role.ASIDE or marker.line in part.lost:
        return NEVER
    if marker.role is Role.NAME:
        return AT_START if part.fate is Fate.LISTED else NEVER
    if marker.role is Role.DESCRIPTION:
        return AT_START if part.fate is Fate.LISTED and part.loaded else NEVER
    if part.fate is Fate.ON_DEMAND and marker.role is Role.TEXT:
        return LATER
    return AT_START if part.fate in (Fate.LOADED, Fate.CUT) else NEVER
