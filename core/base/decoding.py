"""The one way from a file's bytes to its text: UTF-8, unless a byte order mark says UTF-16."""

from typing import NamedTuple

from notedesk.core.base.regexes import lazy

STRAY_BYTE = lazy("[\udc80-\udcff]")  # as `decode` keeps it


class SavedForm(NamedTuple):
    """How a text is saved."""

    encoding: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.encoding, "surrogateescape")


def decode(content: bytes, errors: str = "surrogateescape") -> tuple[str, SavedForm]:
    """A stray byte spoils only itself, and is written back as it was. Broken UTF-16 raises."""
    import webencodings  # slow to import for a hook, which mostly reads the index alone

    text, encoding = webencodings.decode(content, "utf-8", errors)
    mark = "\ufeff".encode(encoding.name)
    return text, SavedForm(encoding.name, mark if content.startswith(mark) else b"")


def text_of(content: bytes | None) -> str:
    """For reading, never for writing back: line ends are plain, and a stray byte is spelled out."""
    return decode(content or b"", "backslashreplace")[0].replace("\r\n", "\n")
