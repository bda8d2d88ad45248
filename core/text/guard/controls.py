"""Control characters, which have no place in a text that leaves this host."""

from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import printable

_CONTROL = lazy("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\U000e0000-\U000e007f]")


def without_controls(text: str) -> str:
    """Each is spelled out, so that whoever confirms the text sees what is sent."""
    return _CONTROL.sub(lambda match: printable(match[0]), text)
