"""What led up to a write: the person's prompt, and what the agent did under it."""

import os
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, takewhile
from typing import NamedTuple

from notedesk.core.notes.transcripts.lines import Transcript
from notedesk.core.notes.transcripts.steps import (
    Format,
    SessionStep,
    StepKind,
    StepOutcome,
    UnknownFormatError,
)
from notedesk.core.review.origins.copying import CopiedWords, copies_in
from notedesk.core.review.origins.writes import AgentWrite
from notedesk.core.text.guard.masking import KnownSecrets

_InBlock = Callable[[Format, str, int, int], list[SessionStep]]

_BLOCK = 2**18  # bytes that are parsed, and remembered, together
_MOST_BLOCKS = 256  # searched for a prompt
_FOLLOWED = 2**23  # bytes in which a subagent's sources, or a reply, are looked for
_JUST_READ = 60  # steps
_LONGEST_TEXT = 20_000  # characters; it is cut again once it is masked
_ASKED = (StepKind.PROMPT, StepKind.TASK)
_SAID = (*_ASKED, StepKind.REPLY)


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
    steps = [step for step, _ in islice(_steps_before(write, _all_steps), _JUST_READ)]
    folder, prompt = "", None
    for step, folder in _steps_before(write, _prompts):  # noqa: B007
        steps += [step] * (step not in steps)
        if step.kind is StepKind.PROMPT:
            prompt = step
            break
    under_it = list(takewhile(lambda step: step != prompt, steps))
    done = [s for s in under_it if s.kind not in _SAID and s.outcome is not StepOutcome.REFUSED]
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
        tuple((step.kind, step.subject[:_LONGEST_TEXT]) for step in reversed(done)),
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
                own = write.format.steps_in(transcript, 0, _FOLLOWED)
                yield from takewhile(lambda each: each.time < write.touch.time, own)
        yield step


def reply_to(write: AgentWrite) -> str:
    """What the agent said next, if that was before the next prompt."""
    with suppress(OSError, UnknownFormatError), Transcript(os.fsdecode(write.touch.file)) as opened:
        start = write.touch.at + 1
        steps = write.format.steps_in(opened, start, start + _FOLLOWED) if write.format else ()
        said = next((step for step in steps if step.kind in _SAID), None)
        return said.text[:_LONGEST_TEXT] if said and said.kind is StepKind.REPLY else ""
    return ""


def _steps_before(write: AgentWrite, in_block: _InBlock) -> Iterator[tuple[SessionStep, str]]:
    """Newest first, each with its session's folder. A subagent's go on in the session that began it."""
    own, file, stop, until = write.format, os.fsdecode(write.touch.file), write.touch.at, ""
    with suppress(OSError, UnknownFormatError):
        while own and file:
            with Transcript(file) as transcript:
                opening, size = own.opening(transcript), transcript.size
                last = _block_after(own, transcript, until) if until else stop // _BLOCK
            if opening is None:
                return
            told = ""  # a subagent may be told more under a later prompt
            for block in range(last, -1, -1)[:_MOST_BLOCKS]:
                for step in reversed(in_block(own, file, block * _BLOCK, size)):
                    if step.time <= until if until else step.at < stop:
                        told = told or step.time * (step.kind is StepKind.TASK)
                        yield step, opening.folder
            parent = own.file_of(opening.parent) if opening.parent else None
            told = told or opening.time
            file, until = parent if parent and (not until or told < until) else "", told


def _block_after(own: Format, transcript: Transcript, time: str) -> int:
    def is_later(block: int) -> bool:
        first = next(own.steps_in(transcript, block * _BLOCK, transcript.size), None)
        return not first or first.time > time

    return bisect_left(range(transcript.size // _BLOCK + 1), True, key=is_later)


@lru_cache(16)
def _all_steps(own: Format, file: str, start: int, _size: int) -> list[SessionStep]:
    with Transcript(file) as transcript:
        return list(own.steps_in(transcript, start, start + _BLOCK))


@lru_cache(_MOST_BLOCKS)
def _prompts(own: Format, file: str, start: int, _size: int) -> list[SessionStep]:
    """Far quicker to find than all the steps, and they are few."""
    with Transcript(file) as transcript:
        steps = own.steps_in(transcript, start, start + _BLOCK, *own.prompt_marks)
        return [step for step in steps if step.kind in _ASKED]
