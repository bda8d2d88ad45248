"""Text as it is searched: without case or accents, and cut into terms."""

import unicodedata

from notedesk.core.base.regexes import lazy

_ACCENTS = lazy("[\u0300-\u036f]")
# These scripts put no space between words, so each pair of characters is a term.
UNSPACED_LETTERS = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
_UNSPACED = lazy(f"[{UNSPACED_LETTERS}]+")
_SEPARATOR = lazy(r"[^\w\x00-\x7f]")
_HUMP = lazy(r"[A-Z](?:(?<=[a-z0-9][A-Z])|(?<=[A-Z][A-Z])(?=[a-z]{2}))")
_IDENTIFIER = lazy(r"(?<![A-Za-z0-9])[A-Za-z][A-Za-z0-9]{0,40}?[A-Z][a-z][A-Za-z0-9]{0,80}+")
_SPACES = bytes(code if code > 0x7F or chr(code).isalnum() else ord(" ") for code in range(256))


def searchable(text: str) -> str:
    """Without case or accents, so that `reseau` finds `Réseau`."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare)


def terms_of(text: str) -> str:
    """The terms of a searchable text, with spaces between them."""
    if not text.isascii():
        text = _UNSPACED.sub(lambda run: f" {_pairs(run[0])} ", _SEPARATOR.sub(" ", text))
    return text.encode().translate(_SPACES).decode()


def identifier_parts(text: str) -> str:
    """The words inside names such as `retryBudget`. Underscores and dashes part words anyway."""
    return searchable(_HUMP.sub(r" \g<0>", " ".join(_IDENTIFIER.findall(text))))


def _pairs(run: str) -> str:
    return " ".join(run[at : at + 2] for at in range(max(len(run) - 1, 1)))
