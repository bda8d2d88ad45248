"""Reduces a command's output to what stays the same each time that it fails."""

from notedesk.core.regexes import lazy
from notedesk.core.text import one_line, shorten

_COLOURS = lazy(r"\x1b\[[0-9;]*[A-Za-z]")
_VARIABLE = lazy(
    r"(?<![\w.@~-])(?:[\w.@~-]*[/\\][\w.@~/\\-]*|[\w-]+(?:\.[\w-]+)*\.[a-z]{1,4}\b(?![.(]\w)"
    r"|0x[0-9a-f]+|(?=[a-f-]*\d)[0-9a-f-]{7,}\b)|(?<![a-z\d])\d+(?:[.:]\d+)*"
)
_TELLING = lazy(r"(?i)error|fatal|exception|fail|cannot|denied|not found|no such|refused|panic")
_EXIT_LINE = lazy(r"(?i)(?:error: )?(?:command failed with )?exit code:? \d+\W*")
_REACH = 20_000  # characters at each end of an output


def signature(text: str) -> str:
    return one_line(_VARIABLE.sub("#", text.lower()))


def key_line(output: str) -> str:
    """The line that says what went wrong: the last that sounds like an error, or else the last."""
    lines = [one_line(line) for line in clipped(output).split("\n")]
    lines = [line for line in lines if line and not _EXIT_LINE.fullmatch(line)] or [
        one_line(output)
    ]
    return shorten(
        next((line for line in reversed(lines) if _TELLING.search(line)), lines[-1]), 300
    )


def clipped(output: str) -> str:
    """Both ends of a long output, without its colours."""
    output = _COLOURS.sub("", output)
    return output if len(output) <= 2 * _REACH else f"{output[:_REACH]}\n{output[-_REACH:]}"
