"""Tells Escape from Alt. A terminal sends Alt+x as Escape and x, but in a write of their own."""

import re
from collections.abc import Iterable

from textual._xterm_parser import XTermParser
from textual.drivers import linux_driver
from textual.events import Key
from textual.message import Message

_ESCAPE = "\x1b"
_NO_KEY = "\x1b[?0;0$y"  # a report on no mode, which ends any sequence before it
_WORD_KEYS = ("\x1bb", "\x1bf", "\x1b\x7f")  # in a field, they move or delete by words
_ONLY_ALT = re.compile(r"(?:\x1b[^\x1b\[O\x03\x11])+")
_PASTE_OR_ESCAPE = re.compile(r"(?s)(\x1b\[200~.*?(?:\x1b\[201~|\Z))|\x1b(?=[^\[O])")


class _Parser(XTermParser):
    """Textual's own drops an Escape that has a key close behind it: with Enter, that is a yes."""

    _ended_in_escape = False

    def feed(self, data: str) -> Iterable[Message]:
        if self._ended_in_escape and data and data[0] not in "[O":
            yield from super().feed(_NO_KEY)
        self._ended_in_escape = data.endswith(_ESCAPE)
        if data in _WORD_KEYS:
            yield from super().feed(data)
        elif _ONLY_ALT.fullmatch(data):
            yield Key(f"alt+{data[1]}", None)
        else:
            yield from super().feed(_PASTE_OR_ESCAPE.sub(lambda m: m[1] or _ESCAPE + _NO_KEY, data))


def keep_escapes() -> None:
    """Before an application runs. Textual has no setting for its parser."""
    linux_driver.XTermParser = _Parser  # type: ignore[attr-defined]
