"""A value that follows its label, on the same line or the next."""

import re
from collections.abc import Iterator

from notedesk.core.base.regexes import lazy
from notedesk.core.text.guard.names import CUES, KEYWORD, Promise, keeps, promise_of
from notedesk.core.text.guard.patterns import HitSpan, cued_stretches, line_after, line_before

_NEXT_LABEL = 50  # far enough to see a `value:` on the next line
_STUB = 16  # characters, before "...": enough to tell which key is meant, and not to use it
_FOR = "for|of|on|to|in|at|für|de|del|du|do|da|pour|para|voor|от|для"
_IS = "is|was|ist|lautet|est?|è|é"
_LABEL = lazy(
    rf"(?P<keyword>{KEYWORD})(?!--)(?P<suffix>[a-z0-9_-]{{0,32}}+)"
    r"(?P<closer>(?:\\?[\"'`*\]]){0,4}+)"
    rf"(?: (?:{_FOR})(?: (?!(?:{_IS}|to|-)\s)[\w@.`'-]{{1,40}}+){{1,6}}+"
    r"| \([^()\n]{1,40}+\))?\*{0,2}+"
    r"(?:\r?\n[ \t]{1,40}+value(?=:))?"  # a variable in a Kubernetes manifest
    r"(?:: ?(?:str|string|&str)(?= ?=))?[ \t]{0,60}+"
    r"(?:(?P<sign>:=|=>|\?=|[:=](?![:=])|：|>(?=[^<>\s]{4,80}+</))"
    rf"|(?P<verb>(?<= )(?:(?:{_IS})(?: (?:now|still|just|set to))?|(?:set|changed|reset) to|to"
    r"|->|[→—–-])(?::|(?= ))|[は是为는은]|(?<=[\"']), ?(?=[\"'])|(?<= )(?=\S))"
    r"|(?=\r?\n))"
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
_PLAIN_WORD = lazy(r"[A-Za-z]{1,30}+[.,:]?(?!\S)")
_REST_OF_WORD = lazy(r"""[^\s"'`]*+""")
_ENDS_HERE = lazy(r"""[\s.,;|*"'`\\”’]*+(?:$|#|//|</|\()|[;&][\w ]{1,30}+=""")
_COUNTED = lazy(r"(?i) (?:char|bytes|bits|digits|hash|enc(?:od|rypt)ed|days|iterations|compliant)")
_LAST_PARAMETER = lazy(r"(?P<type>[A-Za-z]++)\)(?::(?:$|[A-Za-z]{3})|[-=]>|\{$)")  # `string):`
_IN_A_VARIABLE = lazy(r"\$\{?\w{0,40}+$")
_FIRST_WORDS = lazy(r"[\s>#*_`-]*+(?:[\w-]++ ?)?")


def labelled_values(text: str, lower: str) -> Iterator[HitSpan]:
    covered = 0
    for start, end in cued_stretches(lower, CUES, run_on=_NEXT_LABEL):
        for label in _LABEL.finditer(lower, start, end):
            # A plain word after a mere space is prose, and by far the commonest case.
            if label["verb"] == "" and _PLAIN_WORD.match(text, label.end()):
                continue
            if label.start() >= covered and (span := _value_of(label, text)):
                covered = span.end
                yield span


def _value_of(label: re.Match[str], text: str) -> HitSpan | None:
    before = line_before(text, label.start())
    keyword, suffix = (text[slice(*label.span(group))] for group in ("keyword", "suffix"))
    promise = promise_of(before, keyword, suffix, text[max(label.start() - 60, 0) : label.start()])
    in_a_list = label["verb"] in (",", ", ") and "(" not in before
    if (
        promise is None or in_a_list or _IN_A_VARIABLE.search(before)
    ):  # ${PASSWORD:?unset} reads one
        return None
    below = _NEXT_LINE.match(text, label.end())
    match = below or _SAME_LINE.match(text, label.end())
    if not match:
        return None
    quote = match["quote"] or match["curly"] or ""
    value = match["value"] if quote else _without_punctuation(match["value"])
    if not quote and (last := _LAST_PARAMETER.match(value)):
        value = last["type"]
    if (
        promise is Promise.TOKEN
        and len(value) <= _STUB
        and match["value"].startswith(f"{value}...")
    ):
        return None
    start = match.start("value")
    after = line_after(text, start + len(value))
    alone = bool(_ENDS_HERE.match(after))
    if below and (not alone or _is_next_field(value, quote)):
        return None
    if _COUNTED.match(after) or (label["verb"] == "" and not quote and _is_prose(label, value)):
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
    return HitSpan(start, end, promise.label)


def _without_punctuation(value: str) -> str:
    """Less what belongs to the sentence, the emphasis or the bracket around it."""
    return value.rstrip(".,;|)*" if "{" in value else ".,;|)*}")


def _is_next_field(value: str, quote: str) -> bool:
    return not quote and (value.endswith(":") or "=" in value.rstrip("=") or value[:1] == "#")


def _is_prose(label: re.Match[str], value: str) -> bool:
    """With only a space after the name, the next word has to be unlike any other."""
    if len(value) < 8 or label["suffix"] or label["closer"] or label["keyword"] == "secret":
        return True
    return not (
        re.search(r"\d", value) and re.search("[a-z]", value) and re.search("[A-Z!@#%&]", value)
    )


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
