"""What a note says never to do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from notedesk.core.base.regexes import lazy
from notedesk.core.curate.passages import WARNING, Passage, Passages
from notedesk.core.notes.note import body_of
from notedesk.core.notes.page import Fact, Page
from notedesk.core.text.guard.secrets import REDACTED
from notedesk.core.text.markdown.blocks import BlockKind

_LONGEST_SENTENCE = 400
_MOST_WORDS = 10
_SUBJECT = r"(?:(?:you|we|agents?) )?"
_FORBIDS = rf"{_SUBJECT}(?:(?:must|should) (?:never|not)|never|do not|don't|avoid)(?: ever)?"
_REQUIRES = rf"{_SUBJECT}(?:(?:must|should) always|always|must)"
_ORDERS = "use|prefer|put|place|keep|store|create|enable|disable"
_DIRECTIVE = lazy(rf"(?:(?P<forbids>{_FORBIDS}) |{_REQUIRES} |(?=(?:{_ORDERS}) ))(?P<rest>.+)")
# Only a note with a sentence that opens like a directive is worth parsing.
_CUE = lazy(
    rf"[\n.!;:)][^\w\n]{{0,20}}+{_SUBJECT}(?:never|always|must|should|do not|don.t|avoid|{_ORDERS})\b"
)
_SENTENCE_END = lazy(r"(?<=[\w`*)])[.!;][*_]*(?:\s+|$)")
_LABEL = lazy(r"^\W*(?:(?:rule|statement|note|important|lesson|convention|decision|policy): )?")
_REASON = lazy(r",? (?:because|since|so that) |, so | [-—–]{1,2} |[—–]|: | \(")
_ALTERNATIVE = lazy(r",? (?:instead of|rather than) |,(?: and)? (?:never|not) ")
# What holds only sometimes opposes nothing for sure.
_CONDITION = lazy(r"(?i)\b(?:if|when|whenever|unless|except|only|until|while|otherwise)\b")
_NOT_ADVICE = lazy(
    r"(?i)\b(?:bad|before|old|examples?|options?|alternatives?|rejected|considered)\b|❌"
)
_WORD = lazy(r"(?<![\w~/.$@+=*<>-])[\w~/.$@+=*<>-]*[\w/]")
_SAYS_NOTHING = frozenset(["a", "an", "the", "your", "our", "any", "all"])
_POINTS_BACK = frozenset(
    ["it", "its", "this", "that", "these", "those", "them", "one", "so", "both", "either", "such"]
)
_SAME_MEANING = {
    **dict.fromkeys(("place", "keep", "store", "create", "putting", "placing", "storing"), "put"),
    **dict.fromkeys(("prefer", "using"), "use"),
    **dict.fromkeys(("into", "under", "inside", "within"), "in"),
}


class _Directive(NamedTuple):
    deed: str  # in few and plain words: `put worktree in /tmp`
    is_forbidden: bool
    line: int


def _prohibitions(page: Page) -> list[tuple[int, str]]:
    """The line and the deed of each. A note that is for and against one deed is weighing it."""
    body = body_of(page.text, page.header.length)
    if not _CUE.search(f"\n{body.lower()}"):
        return []
    passages = Passages(body, page.document)
    title_line = next((n for n, x in enumerate(passages.lines, 1) if passages.title in x), 1)
    said = list(_in_text(passages.title, title_line))
    for passage in filter(_is_advice, passages.all):
        is_reversed = passages.title_warns or any(WARNING.search(p.words) for p in passage.context)
        # Under "Mistakes", a plain order is what not to do.
        directives = _in_text(passage.words, passage.start + 1)
        said += (d for d in directives if d.is_forbidden or not is_reversed)
    required = {directive.deed for directive in said if not directive.is_forbidden}
    lines = {d.deed: d.line for d in reversed(said) if d.deed not in required}
    return sorted((line, deed) for deed, line in lines.items())


PROHIBITIONS = Fact("prohibitions", _prohibitions, list[tuple[int, str]])


def _is_advice(passage: Passage) -> bool:
    return passage.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM, BlockKind.HEADING) and not any(
        _CONDITION.search(above.words) or _NOT_ADVICE.search(above.words)
        for above in passage.context
    )


def _in_text(text: str, line: int) -> Iterator[_Directive]:
    for sentence in _SENTENCE_END.split(text):
        if len(sentence) > _LONGEST_SENTENCE or REDACTED in sentence or sentence.endswith("?"):
            continue
        plain = sentence.replace("**", "").replace("`", "").replace("’", "'").lower()
        match = _DIRECTIVE.fullmatch(_LABEL.sub("", plain))
        if match and not _CONDITION.search(plain):
            for words, is_forbidden in _deeds(match):
                if 2 <= len(words) <= _MOST_WORDS and _POINTS_BACK.isdisjoint(words):
                    yield _Directive(" ".join(words), is_forbidden, line)


def _deeds(match: re.Match[str]) -> Iterator[tuple[list[str], bool]]:
    """ "Use tabs, not spaces" is two: one required, and one forbidden."""
    first, *alternatives = map(_words, _ALTERNATIVE.split(_REASON.split(match["rest"])[0], 1))
    is_forbidden = bool(match["forbids"])
    if first[:1] == ["disable"]:
        yield ["enable", *first[1:]], not is_forbidden
        return
    yield first, is_forbidden
    for other in alternatives if not is_forbidden else ():
        shared = first.index(other[0]) if other and other[0] in first else 1
        yield [*first[:shared], *other], True


def _words(text: str) -> list[str]:
    words = (_SAME_MEANING.get(w, w) for w in _WORD.findall(text) if w not in _SAYS_NOTHING)
    return [w if w in _POINTS_BACK or not w.isalpha() else w.removesuffix("s") for w in words]
