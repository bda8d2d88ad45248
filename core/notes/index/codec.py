"""Values as they are stored: as JSON, and with names that SQLite can hold."""

from collections.abc import Callable
from functools import cache
from typing import Any

from notedesk.core.base.regexes import lazy

# A file name need not be UTF-8, but SQLite's text must be. Its odd bytes go to a private plane.
_TO_PRIVATE = {0xD800 + offset: 0x10F000 + offset for offset in range(0x800)}
_FROM_PRIVATE = {private: surrogate for surrogate, private in _TO_PRIVATE.items()}
_ODD = lazy("[\ud800-\udfff]")  # looking is ten times quicker than translating


def storable(text: str) -> str:
    return text if text.isascii() or not _ODD.search(text) else text.translate(_TO_PRIVATE)


def restored(text: str) -> str:
    return text if text.isascii() else text.translate(_FROM_PRIVATE)


def to_json(value: object) -> str:
    return _encoder()(value).decode()


@cache
def reader_of(shape: Any) -> Callable[[str], Any]:
    import msgspec  # slow to import, and a list of pages needs none

    return msgspec.json.Decoder(shape).decode


@cache
def _encoder() -> Callable[[object], bytes]:
    import msgspec

    return msgspec.json.encode
