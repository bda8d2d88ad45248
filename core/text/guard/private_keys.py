"""The body of a private key, however its lines are quoted, indented or escaped."""

from collections.abc import Iterator

from notedesk.core.base.regexes import lazy
from notedesk.core.text.guard.patterns import HitSpan

PRIVATE_KEY = "a private key"

_BEGIN = lazy(r"---- ?BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)? ?-{4,5}|Private-Lines: \d{1,3}")
# Between two lines of a key: escaped line ends, quote, list and comment marks, joined strings.
_BREAK = r"""\\{1,4}[nrt]|<br ?/?>|&#10;"""
_GAP = rf"""(?:{_BREAK}|[\s>#*"'`,|;\\]|(?:[-+.]|//|\d{{1,3}}[.)])(?=[ \t]|\r?\n[ \t]*+["'])){{0,120}}+"""
_HEADER = lazy(
    rf"{_GAP}(?:Proc-Type: ?\S{{1,12}}?ED|DEK-Info: ?[\w,-]{{1,80}}"
    r"|(?:Version|Comment|Hash|Charset):[^\n\\]{0,200})"
)
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\/)"
_LINE = lazy(rf"{_GAP}(?P<data>{_BASE64}++)")
_END = lazy(rf"{_GAP}(?:={_BASE64}{{4}}{_GAP})?----")
_BREAK_OR_DATA = lazy(rf"{_BREAK}|(?P<data>(?![+] |// |\d{{1,3}}[.)] ){_BASE64}++)")
_MAX_HEADERS = 6
_FULL_LINE = 16


def private_keys(text: str, lower: str) -> Iterator[HitSpan]:
    """The marker alone is only documentation."""
    if "private key" in lower or "private-lines" in lower:
        for begin in _BEGIN.finditer(text):
            if body := _body(text, _after_headers(text, begin.end())):
                yield body


def _after_headers(text: str, position: int) -> int:
    for _ in range(_MAX_HEADERS):
        if not (header := _HEADER.match(text, position)):
            break
        position = header.end()
    return position


def _body(text: str, position: int) -> HitSpan | None:
    first = _LINE.match(text, position)
    if not first or len(first["data"]) < _FULL_LINE or len(set(first["data"])) < 3:
        return None
    start, end = first.span("data")
    if end - start < 40 and text.startswith(("...", "…"), end):  # only the format's fixed opening
        return None
    while (line := _LINE.match(text, end)) and (
        len(line["data"]) >= _FULL_LINE or "=" in line["data"][-1] or _END.match(text, line.end())
    ):
        end = line.end()
    return HitSpan(start, end, PRIVATE_KEY)


def masked_key(body: str, mask: str) -> str:
    """The JSON string or the quote around the key stays well formed."""
    return _BREAK_OR_DATA.sub(lambda piece: mask if piece["data"] else piece[0], body)
