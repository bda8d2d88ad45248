"""Makes a report of a lesson, less all that tells who learned it, and where."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from notedesk.core.base.error_text import signature
from notedesk.core.base.regexes import lazy
from notedesk.core.base.strings import one_line
from notedesk.core.recall.fixes.home_paths import without_home_paths
from notedesk.core.recall.fixes.private_hosts import hosts_named_in, hosts_of, organisations_of
from notedesk.core.recall.fixes.report import FixReport
from notedesk.core.recall.fixes.signatures import NAME
from notedesk.core.text.guard.host_facts import HOME_PATH, find_private, own_host_names, redacted
from notedesk.core.text.guard.patterns import HitSpan, located, replace

# A word, so that a path which held something private is still a path to `signature`.
_STAND_IN = "qqprivateqq"
_WITH_STAND_IN = lazy(rf"(?<![\w-])[\w-]*?{_STAND_IN}[\w-]*+")
# With its port too: to `signature`, an address and its port are one number.
_SEVERAL_NAMES = lazy(rf"{NAME}(?:[ .@]{NAME}|:#)++")
_ANY_PATH = "/path"
_BARE_HOME = lazy(r"(?<![\w~])~(?![\w~/])")
_ADDRESS = lazy(r"(?<![\w.=])(?!127\.|0\.0\.0\.0)\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)")
_NAME_PART = lazy(r"[^\W_]+")
_HUMP = lazy(r"(?<=[a-z])(?=[A-Z])")
_DISTINCTIVE = 6  # letters; such a name is also removed from inside a longer word


class Redactor:
    def __init__(self, home: Path, names: Iterable[str]) -> None:
        self._home = str(home) if home.name else ""
        self._names = set(names)

    def report(self, error: str, fix: str) -> FixReport:
        names = self._names | hosts_named_in(f"{error}\n{fix}")
        return FixReport(self._signature(error, names), self._fix(fix, names))

    def _signature(self, error: str, names: set[str]) -> str:
        text = without_home_paths(self._with_tilde(error.removesuffix("…")), _ANY_PATH)
        text = replace(text, find_private(text, own_host_names()), lambda _: _STAND_IN)
        text = signature(_without_names(_BARE_HOME.sub(_STAND_IN, text), names, _STAND_IN))
        return _SEVERAL_NAMES.sub(NAME, _WITH_STAND_IN.sub(NAME, text))

    def _fix(self, fix: str, names: set[str]) -> str:
        text = without_home_paths(self._with_tilde(fix), "<path>")
        text = _ADDRESS.sub("<address>", redacted(text, find_private(text, own_host_names())))
        return one_line(_without_names(text, names, NAME))

    def _with_tilde(self, text: str) -> str:
        """The guard knows the usual homes, and this one may be anywhere."""
        if self._home:
            text = re.sub(rf"{re.escape(self._home)}(?![\w-])", "~", text)
        return redacted(text, (hit for hit in find_private(text) if hit.label == HOME_PATH))


def _without_names(text: str, names: set[str], placeholder: str) -> str:
    organisations = organisations_of(names)
    spelled = {tuple(_NAME_PART.findall(_HUMP.sub(" ", n).lower())) for n in names | organisations}
    places = [
        *hosts_of(organisations, text),
        *(p for parts in spelled for p in _places(parts, text)),
    ]
    return replace(text, located(text, [HitSpan(*p, "") for p in places]), lambda _: placeholder)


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
