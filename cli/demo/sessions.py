"""The sessions that Claude Code had in the demo's shop, in the form of its transcripts."""

import json
from collections.abc import Iterator
from datetime import timedelta
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from notedesk.cli.demo import shop
from notedesk.cli.demo.sample import Edit
from notedesk.core.base import clock
from notedesk.core.base.hashing import short_id

RELEASED, TIDIED, COPIED = 20, 5, 2  # hours ago

_PAGE = (
    "# Webhooks\n\nPayfast signs each webhook with your account's key. "
    f"{shop.BORROWED} Events may arrive twice, so store their ids."
)
_QUESTIONS = (
    ("Why is the cart total a cent off?", "project_cart"),
    ("Add gift cards to the cart", "project_cart"),
    ("Refund the order that failed last night", "feedback_refunds"),
    ("Show the tax on each line of the cart", "project_cart"),
)


class Call(NamedTuple):
    tool: str
    given: dict[str, str]
    reply: str = ""


class Session(NamedTuple):
    hours_ago: int
    prompt: str
    calls: list[Call]
    answer: str = "Done."


def transcripts(root: Path, memory: Path) -> dict[str, str]:
    """By file name."""
    fetch = Call("WebFetch", {"url": "https://forum.example/payfast/webhooks"}, _PAGE)
    questions = enumerate(islice(cycle(_QUESTIONS), 14), 1)
    sessions = [
        *(
            Session(48 * number, prompt, [Call("Read", {"file_path": f"{memory}/{note}.md"})])
            for number, (prompt, note) in questions
        ),
        Session(
            RELEASED, "The release failed halfway. Get main green", _edits(root, shop.LATER_EDITS)
        ),
        Session(TIDIED, "Tidy up your notes on deploys", _edits(memory, shop.LATER_IN_MEMORY)),
        Session(
            COPIED,
            "Find out why the payment webhooks fail on staging",
            [fetch, *_edits(memory, shop.COPIED)],
            "Staging has the wrong signing key. I saved what I learned about webhooks.",
        ),
    ]
    named = {short_id(session.hours_ago): session for session in sessions}
    return {f"{id_}.jsonl": "".join(_lines(id_, root, each)) for id_, each in named.items()}


def _edits(folder: Path, edits: list[Edit]) -> list[Call]:
    def call(file: Path, old: str, new: str | None) -> Call:
        if new is None:
            return Call("Bash", {"command": f"rm '{file}'"})
        if old:
            return Call("Edit", {"file_path": str(file), "old_string": old, "new_string": new})
        if file.exists():
            return Call("Bash", {"command": f"cat >> '{file}' <<'END'\n{new}END"})
        return Call("Write", {"file_path": str(file), "content": new}, "File created successfully")

    return [call(folder / path, old, new) for path, old, new in edits]


def _lines(id_: str, root: Path, session: Session) -> Iterator[str]:
    messages: list[tuple[str, object]] = [("user", session.prompt)]
    for number, call in enumerate(session.calls):
        use = {"type": "tool_use", "id": f"call_{number}", "name": call.tool, "input": call.given}
        result = {"type": "tool_result", "tool_use_id": use["id"], "content": call.reply}
        messages += [("assistant", [use]), ("user", [result])]
    messages.append(("assistant", [{"type": "text", "text": session.answer}]))
    began = clock.now() - timedelta(hours=session.hours_ago, minutes=10)
    for number, (role, content) in enumerate(messages):
        time = clock.timestamp(began + timedelta(seconds=number))
        place = {"sessionId": id_, "cwd": str(root), "timestamp": time}
        yield json.dumps({"type": role, "message": {"role": role, "content": content}} | place)
        yield "\n"
