"""Reduces a command's output to what stays the same each time that it fails."""

import re

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line

_COLOURS = lazy(r"\x1b\[[0-9;]*[A-Za-z]")
_VARIABLE = lazy(
    r"(?<![\w.@~-])(?:[\w.@~-]*[/\\][\w.@~/\\-]*|[\w-]+(?:\.[\w-]+)*\.[a-z]{1,4}\b(?![.(]\w)"
    r"|0x[0-9a-f]+|(?=[a-f-]*\d)[0-9a-f-]{7,}\b)|(?<![a-z\d])\d+(?:[.:]\d+)*"
)
_REACH = 20_000  # characters at each end of an output


def signature(text: str) -> str:
    return one_line(_VARIABLE.sub("#", text.lower()))


def masked_parts(text: str) -> list[re.Match[str]]:
    """What `signature` writes as `#`."""
    return list(_VARIABLE.finditer(text.lower()))


def clipped(output: str) -> str:
    """Both ends of a long output, without its colours."""
    output = _COLOURS.sub("", output)
    return output if len(output) <= 2 * _REACH else f"{output[:_REACH]}\n{output[-_REACH:]}"
