"""A value that follows its label, on the same line or the next."""

import re
from collections.abc import Iterator

from notedesk.core.guard.names import CUES, KEYWORD, Promise, keeps, promise_of
from notedesk.core.guard.patterns import Span, cued_stretches, line_after, line_before
from notedesk.core.regexes import lazy

_LABEL = lazy(
    rf"(?P<keyword>{KEYWORD})(?!--)(?P<suffix>[a-z0-9_-]{{0,32}}+)"
    r"(?P<closer>(?:\\?[\"'`*\]]){0,4}+)"
    r"(?: (?:for|of|on|to)(?: (?!is\b|was\b)[\w@.`'-]{1,40}+){1,4}+| \([^()\n]{1,40}+\))?\*{0,2}+"
    r"(?:: ?(?:str|string|&str)(?= ?=))?[ \t]{0,60}+"
    r"(?:(?P<sign>:=|=>|\?=|[:=](?![:=])|：|>(?=[^<>\s]{4,80}+</))"
    r"|(?P<verb>(?<= )(?:(?:is|was)(?: (?:now|still|just|set to))?|(?:set|changed|reset) to|to|ist|est?"
    r"|->|[→—–-])(?::|(?= ))|(?<= )(?=[`\"])|(?<=\"), (?=\"))|(?P<heading>(?=\r?\n)))"
)
# Between quotes, everything; otherwise up to a space, or to the next field of a query string.
_VALUE = (
    r"""(?:\*{1,2}+(?!\*))?+(?:\\?(?P<quote>["'`])|(?P<curly>[“‘«]))?+(?P<value>(?(quote)"""
    r"""(?![\s)]|[,;.] )(?:(?!\\?(?P=quote))[^\n]){4,4096}+(?=\\?(?P=quote))"""
    r"""|(?(curly)[^\n”’»“‘«]{4,200}+(?=[”’»])"""
    r"""|(?:(?![;&,]\w{1,20}+(?: \w{1,9}+)?=|</|\\[n"])[^\s"'`，。]){4,200}+)))"""
)
_SAME_LINE = lazy(r"(?:(?:\*\*?|__|`)(?= ))?[ \t]{0,60}+" + _VALUE)
_NEXT_LINE = lazy(
    r"(?:\*\*?|__)?[ \t]{0,8}+(?:[|>]-?|\\)?(?:\r?\n[ \t>]{0,40}+(?:(?:```|~~~)\w{0,12}+)?){1,4}+"
    r"(?:[-*:] )?" + _VALUE
)
_REST_OF_WORD = lazy(r"""[^\s"'`]*+""")
_ENDS_HERE = lazy(r"""[\s.,;|*"'`\\”’]*+(?:$|#|//|</|\()|[;&][\w ]{1,30}+=""")
_COUNTED = lazy(r"(?i) (?:char|bytes|bits|digits|hash|enc(?:od|rypt)ed|days|iterations|compliant)")
_IN_A_VARIABLE = lazy(r"\$\{?\w{0,40}+$")
_FIRST_WORDS = lazy(r"[\s>#*_`-]*+(?:[\w-]++ ?)?")


def labelled_values(text: str, lower: str) -> Iterator[Span]:
    covered = 0
    for start, end in cued_stretches(lower, CUES, run_on=1):
        for label in _LABEL.finditer(lower, start, end):
            if label.start() >= covered and (span := _value_of(label, text)):
                covered = span.end
                yield span


def _value_of(label: re.Match[str], text: str) -> Span | None:
    below = _NEXT_LINE.match(text, label.end())
    match = below or _SAME_LINE.match(text, label.end())
    if not match:
        return None
    before = line_before(text, label.start())
    keyword, suffix = (text[slice(*label.span(group))] for group in ("keyword", "suffix"))
    promise = promise_of(before, keyword, suffix, text[max(label.start() - 60, 0) : label.start()])
    if promise is None or _IN_A_VARIABLE.search(before):  # ${PASSWORD:?unset} reads one
        return None
    quote = match["quote"] or match["curly"] or ""
    value = match["value"] if quote else _without_punctuation(match["value"])
    start = match.start("value")
    after = line_after(text, start + len(value))
    alone = bool(_ENDS_HERE.match(after))
    if below and (not alone or _is_next_field(value, quote)):
        return None
    if _COUNTED.match(after):
        return None
    if promise is Promise.PASSWORD and _is_loose(label, before, bool(below), quote):
        promise = Promise.PERHAPS_PASSWORD
    assigned = label["sign"] == "=" and label.end() == start and keyword.isupper()
    if not keeps(
        promise, value, quote, (alone or assigned) and _may_be_a_word(label, after, before)
    ):
        return None
    end = start + len(value)
    if not quote and len(match["value"]) == 200 and (rest := _REST_OF_WORD.match(text, end)):
        end = rest.end()
    return Span(start, end, promise.label)


def _without_punctuation(value: str) -> str:
    """Less what belongs to the sentence, the emphasis or the bracket around it."""
    return value.rstrip(".,;|)*" if "{" in value else ".,;|)*}")


def _is_next_field(value: str, quote: str) -> bool:
    return not quote and (value.endswith(":") or "=" in value.rstrip("=") or value[:1] == "#")


def _is_loose(label: re.Match[str], before: str, below: bool, quote: str) -> bool:
    """Without a sign, or below a whole sentence, what follows may be anything."""
    if below:
        return not _FIRST_WORDS.fullmatch(before) or label["sign"] != ":"
    verb = label["verb"]
    return verb is not None and not verb.startswith(("is", "was", "set", "changed", "reset"))


def _may_be_a_word(label: re.Match[str], after: str, before: str) -> bool:
    """In a sentence it describes the password, and in code it names a variable."""
    in_code = after.startswith((",", ")")) or (after.startswith(";") and ";" not in before)
    return label["sign"] is not None and not in_code
