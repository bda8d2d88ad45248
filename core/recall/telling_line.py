"""Picks the line of a command's output that says what went wrong."""

from collections.abc import Iterator
from itertools import takewhile

from notedesk.core.base.error_text import clipped, signature
from notedesk.core.base.error_words import is_summary
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line, shorten

_LONGEST = 300
_CAUSE = "Caused by: "
# These three read a line in lower case.
_LABELLED = lazy(r"(?:error|exception|fatal|panic)(?:\[\w+\]| [a-z]+\d+)?: \S|^npm err")
# Quoted source, a stack frame, a banner, or a remark that stopped nothing.
_ASIDE = lazy(r"^\s*+(?:\d*+ *+\||> |at \S|[-=_]{3})|(?:warning|note|hint|help):|\bwarn |: ignor")
_EXIT_LINE = lazy(r"(?:error: )?(?:command failed with )?exit code:? \d+\W*")
_REASONS = (
    *("cannot", "can't", "could not", "unable to", "denied", "refused", "rejected"),
    *("not found", "no such", "undefined"),
)
_ALARMS = ("error", "fatal", "exception", "fail", "panic")
_ENDINGS = (*_ALARMS, "exit", "status")


def telling_line(output: str) -> str:
    """A cause comes before its consequences, and before the summary of whatever ran it."""
    lines = [line.rstrip() for line in clipped(output).split("\n") if line.strip()]
    lines = [line for line in lines if not _EXIT_LINE.fullmatch(line.strip().lower())] or [output]
    candidates = (line for line in _best_first(lines) if not _sums_up(line))
    return shorten(one_line(next(candidates, lines[-1])), _LONGEST)


def _best_first(lines: list[str]) -> Iterator[str]:
    yield from _raised(lines)
    said = [line for line in lines if not _ASIDE.search(line.lower())]
    for before, line in zip(["", *said], said, strict=False):
        if _LABELLED.search(line.lower()) and not _sums_up(line):
            # `fatal: Could not read from remote` follows the reason that ssh gave.
            is_explained = before[:1].strip() and _has(before, _REASONS)
            yield before if is_explained and not _sums_up(before) else line
    yield from (line for line in reversed(said) if _has(line, _REASONS))
    # What follows a summary is only the way out.
    ran = list(takewhile(lambda line: not (_has(line, _ENDINGS) and _sums_up(line)), said))
    yield from (line for line in reversed(ran or said) if _has(line, _ALARMS))
    yield from reversed(ran or said)


def _raised(lines: list[str]) -> Iterator[str]:
    """The exceptions that a runtime or pytest points out, the root cause first."""
    yield from (line.removeprefix(_CAUSE) for line in reversed(lines) if line.startswith(_CAUSE))
    marked = [line[2:] for line in lines if line.startswith("E ")]
    yield from (line for line in marked if _LABELLED.search(line.lower()))
    if any(line.lstrip().startswith("assert ") for line in marked):
        # `assert 2 == 3` has only values. The statement that failed says more.
        yield from (line[2:] for line in lines if line.startswith(">  "))
    yield from marked
    depth = None  # of the traceback that is being read
    for line in lines:
        indent = len(line) - len(line.lstrip())
        if line.endswith("(most recent call last):"):
            depth = indent
        elif depth is not None and indent <= depth:
            depth = None
            yield line


def _sums_up(line: str) -> bool:
    return is_summary(signature(line[:_LONGEST]))


def _has(line: str, cues: tuple[str, ...]) -> bool:
    return any(map(line.lower().__contains__, cues))
