"""What led up to a write: the person's prompt, and what the agent did under it."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from notedesk.core.notes.transcripts.lines import Transcript
from notedesk.core.notes.transcripts.steps import Format, SessionStep, StepKind, UnknownFormatError
from notedesk.core.review.origins.copying import CopiedWords, copies_in
from notedesk.core.review.origins.writes import AgentWrite
from notedesk.core.text.guard.masking import KnownSecrets

_BLOCK = 2**20  # bytes that are parsed, and remembered, together
_MOST_BLOCKS = 64  # searched for a prompt
_SUBAGENT_BLOCKS = 8
_JUST_READ = 60  # steps
_LONGEST_TEXT = 20_000  # characters; it is cut again once it is masked
_SAID = (StepKind.PROMPT, StepKind.TASK, StepKind.REPLY)


class Exchange(NamedTuple):
    prompt: str = ""  # masked, as all its text is
    asked: tuple[str, str] = ("", "")  # the session and the time, which name that prompt
    task: str = ""  # where a subagent wrote
    done: tuple[tuple[StepKind, str], ...] = ()  # since the prompt, each with its subject
    copies: tuple[CopiedWords, ...] = ()
    folder: str = ""  # where the session began


def exchange_of(write: AgentWrite) -> Exchange:
    return _exchange(write) if write.step else Exchange()


@lru_cache(1024)  # every reading of the tree asks again
def _exchange(write: AgentWrite) -> Exchange:
    steps: list[SessionStep] = []
    folder, prompt = "", None
    for step, folder in _steps_before(write):  # noqa: B007
        if prompt and len(steps) >= _JUST_READ:
            break
        prompt = prompt or (step if step.kind is StepKind.PROMPT else None)
        is_near = len(steps) < _JUST_READ or step.kind in (StepKind.PROMPT, StepKind.TASK)
        steps += [step] * is_near
    under_it = list(takewhile(lambda step: step is not prompt, steps))
    secrets = KnownSecrets(write.new, write.old)

    def masked(text: str) -> str:
        return secrets.mask(text[:_LONGEST_TEXT])[: _LONGEST_TEXT // 2]

    copies = list(copies_in(write, steps[::-1]))
    if reporting := {copy.step.subagent for copy in copies} - {""}:
        copies = list(copies_in(write, list(_with_subagents(write, steps[::-1], reporting))))
    return Exchange(
        masked(prompt.text) if prompt else "",
        (prompt.session, prompt.time) if prompt else ("", ""),
        next((masked(step.text) for step in under_it if step.kind is StepKind.TASK), ""),
        tuple((s.kind, s.subject[:_LONGEST_TEXT]) for s in under_it[::-1] if s.kind not in _SAID),
        tuple(copies),
        folder,
    )


def _with_subagents(
    write: AgentWrite, steps: list[SessionStep], files: set[str]
) -> Iterator[SessionStep]:
    """Before its report come a subagent's own steps, since it may pass on a web page."""
    for step in steps:
        if write.format and step.subagent in files:
            with suppress(OSError, UnknownFormatError), Transcript(step.subagent) as transcript:
                own = write.format.steps_in(transcript, 0, _BLOCK * _SUBAGENT_BLOCKS)
                yield from takewhile(lambda each: each.time < write.touch.time, own)
        yield step


def reply_to(write: AgentWrite) -> str:
    """What the agent said next, if that was before the next prompt."""
    with suppress(OSError, UnknownFormatError), Transcript(os.fsdecode(write.touch.file)) as opened:
        start = write.touch.at + 1
        steps = write.format.steps_in(opened, start, start + _BLOCK) if write.format else ()
        said = next((step for step in steps if step.kind in _SAID), None)
        return said.text[:_LONGEST_TEXT] if said and said.kind is StepKind.REPLY else ""
    return ""


def _steps_before(write: AgentWrite) -> Iterator[tuple[SessionStep, str]]:
    """Newest first, each with its session's folder. A subagent's go on in the session that began it."""
    own, file, stop, until = write.format, os.fsdecode(write.touch.file), write.touch.at, ""
    with suppress(OSError, UnknownFormatError):
        while own and file:
            with Transcript(file) as transcript:
                opening, size = own.opening(transcript), transcript.size
            if opening is None:
                return
            told = ""  # a subagent may be told more under a later prompt
            blocks = range((size if until else stop) // _BLOCK, -1, -1)
            for block in blocks if until else blocks[:_MOST_BLOCKS]:
                for step in reversed(_block(own, file, block * _BLOCK, size)):
                    if step.time <= until if until else step.at < stop:
                        told = told or step.time * (step.kind is StepKind.TASK)
                        yield step, opening.folder
            parent = own.file_of(opening.parent) if opening.parent else None
            told = told or opening.time
            file, until = parent if parent and (not until or told < until) else "", told


@lru_cache(4)
def _block(own: Format, file: str, start: int, _size: int) -> list[SessionStep]:
    with Transcript(file) as transcript:
        return list(own.steps_in(transcript, start, start + _BLOCK))
