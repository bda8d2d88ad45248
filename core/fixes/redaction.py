"""Makes a report of a lesson, less all that tells who learned it, and where."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from notedesk.core.error_text import signature
from notedesk.core.fixes.report import Report
from notedesk.core.fixes.signatures import NAME
from notedesk.core.guard.host_facts import find_private, own_host_names, redacted
from notedesk.core.guard.patterns import Span, located, replace
from notedesk.core.regexes import lazy
from notedesk.core.text import one_line

# A word, so that a path which held something private is still a path to `signature`.
_STAND_IN = "qqprivateqq"
_WITH_STAND_IN = lazy(rf"(?<![\w-])[\w-]*?{_STAND_IN}[\w-]*+")
# With its port too: to `signature`, an address and its port are one number.
_SEVERAL_NAMES = lazy(rf"{NAME}(?:[ .@]{NAME}|:#)++")
# What follows `~/.` is a tool's own place, such as `~/.npmrc`, and is the same for everyone.
_BELOW_HOME = lazy(
    r"""(?:(?<![\w~])~|\$HOME|\$\{HOME\})[/\\](?!\.\w)[^\s"'`,;:)\]]*[^\s"'`,;:)\].]"""
)
_ADDRESS = lazy(r"(?<![\w.=])(?!127\.|0\.0\.0\.0)\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)")
_NAME_PART = lazy(r"[^\W_]+")
_HUMP = lazy(r"(?<=[a-z])(?=[A-Z])")
_DISTINCTIVE = 6  # letters; such a name is also removed from inside a longer word


class Redactor:
    def __init__(self, home: Path, names: Iterable[str]) -> None:
        self._home = str(home) if home.name else ""
        self._names = {tuple(_NAME_PART.findall(_HUMP.sub(" ", name).lower())) for name in names}

    def report(self, error: str, fix: str) -> Report:
        return Report(self._signature(error), self._fix(fix))

    def _signature(self, error: str) -> str:
        text = self._without_home(error.removesuffix("…"), _STAND_IN)
        text = replace(text, find_private(text, own_host_names()), lambda _: _STAND_IN)
        text = signature(self._without_names(text, _STAND_IN))
        return _SEVERAL_NAMES.sub(NAME, _WITH_STAND_IN.sub(NAME, text))

    def _fix(self, fix: str) -> str:
        text = self._without_home(fix, "~")
        text = redacted(text, find_private(text, own_host_names()))
        text = _ADDRESS.sub("<address>", _BELOW_HOME.sub("<path>", text))
        return one_line(self._without_names(text, NAME))

    def _without_home(self, text: str, placeholder: str) -> str:
        """The guard knows the usual homes, and this one may be anywhere."""
        if not self._home:
            return text
        return re.sub(rf"{re.escape(self._home)}(?![\w-])", placeholder, text)

    def _without_names(self, text: str, placeholder: str) -> str:
        spans = [Span(*span, "") for parts in self._names for span in _places(parts, text)]
        return replace(text, located(text, spans), lambda _: placeholder)


def _places(parts: tuple[str, ...], text: str) -> Iterator[tuple[int, int]]:
    """Finds `acme-shop` also in `ACME_SHOP_URL` and `loadAcmeShop`."""
    letters = len("".join(parts))
    if letters < 2 or parts[0] not in text.lower():
        return
    for match in re.finditer("[-_. ]?".join(map(re.escape, parts)), text, re.I):
        if letters >= _DISTINCTIVE or all(_is_edge(text, at) for at in match.span()):
            yield match.span()


def _is_edge(text: str, at: int) -> bool:
    """Whether a word, or a part of an identifier, starts or ends here."""
    pair = text[max(at - 1, 0) : at + 1]
    is_in_a_word = len(pair) == 2 and pair.isascii() and pair.isalpha()
    return (
        not is_in_a_word
        or (pair[0].islower() and pair[1].isupper())
        or (pair.isupper() and text[at + 1 : at + 2].islower())
    )
