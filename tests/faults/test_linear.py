"""No text may hang the product: the work of every regular expression is about linear.

Work is counted, not timed. To fix a pattern, give each character one way to be matched (`*+`,
`(?>...)`), let a match start only where a run does (`(?<!\\w)`), or bound the repeat (`{0,300}`).
"""

import re
import sys
from re import _parser

import pytest

from regex_work.discovery import SOURCES, Module, Unresolved, may_hold_patterns, uses_in
from regex_work.matcher import Matcher
from regex_work.pumping import Examples, slow_text

# That one runs patterns from settings, and bounds their work itself.
FILES = [p for p in SOURCES if may_hold_patterns(p) and p != "core/base/given_pattern.py"]


@pytest.fixture(autouse=True)
def deep_stack():
    """The matcher recurses for each character that it has matched."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(200_000)
    yield
    sys.setrecursionlimit(limit)


@pytest.fixture
def rounds(thorough):
    return 20 if thorough else 1


@pytest.mark.parametrize("path", FILES)
def test_work_is_linear(path, rounds):
    slow = [
        f"{path}:{use.line}: {use.method} of {use.pattern!r}\n    on {pump}"
        for use in uses_in(path)
        if (pump := slow_text(use.pattern, use.flags, use.method, rounds))
    ]
    if slow:
        pytest.fail("\n".join(slow), pytrace=False)


def test_the_matcher_agrees_with_re():
    for pattern, flags, method, _ in (use for path in FILES for use in uses_in(path)):
        tree = _parser.parse(pattern, flags)
        matcher, examples = Matcher(tree), Examples(tree, seed=1)
        for text in (*examples.texts(8), *(pump.text(2) for pump in examples.pumps(1)[:12])):
            found = getattr(re.compile(pattern, flags), method)(text)
            spans = [each.span() for each in (found if method == "finditer" else [found]) if each]
            assert matcher.run(method, text, 10**7)[0] == spans, (pattern, text)


@pytest.mark.parametrize(
    ("method", "slow", "repaired"),
    [
        ("fullmatch", r"(a+)+", r"(a++)+"),
        ("match", r"[a-z]+(?:_\w+)+=", r"[a-z]+_\w+="),
        ("match", r"(?:\w|\d\d?){0,300}=", r"(?>\w|\d\d?){0,300}="),
        ("match", r"key *=? *\d", r"key *(?:= *)?\d"),
        ("match", r".*begin.*end", r"(?>.*?begin).*end"),
        ("finditer", r"\s+$", r"(?<!\s)\s+$"),
        ("finditer", r"\b[\w-]+\.md", r"(?<![\w-])[\w-]+\.md"),
        ("finditer", r"\[[^\]]*\]", r"\[[^\]]{0,300}\]"),
        ("finditer", r"(?s)<!--.*?-->", r"(?s)<!--.{0,9999}?-->"),
        ("finditer", r"(?=\w*\d)[a-z]", r"\b(?=\w*\d)[a-z]"),
        ("finditer", r"[a-z]{40,}=", r"[a-z]{40,80}="),
    ],
)
def test_slow_patterns_are_told_from_their_repairs(method, slow, repaired, rounds):
    assert slow_text(slow, 0, method, rounds)
    assert not slow_text(repaired, 0, method, rounds)


def uses_of(code):
    namespace = {}
    exec(code, namespace)
    return {use[:3] for use in Module(code, namespace).uses()}


def test_patterns_are_found_with_the_way_they_are_used():
    assert uses_of(
        "import re\n"
        "from notedesk.core.base.regexes import lazy\n"
        "_WHOLE, _ROWS = 'a+', ('b+', 'c+')\n"
        "_START = lazy('d+', re.I)\n"
        "_HANDED_ON = lazy('e+')\n"
        "def read(text, name):\n"
        "    re.fullmatch(_WHOLE, text), _START.match(text), _HANDED_ON.match(text), [_HANDED_ON]\n"
        "    return [re.sub(rf'{row}{re.escape(name)}', '', text) for row in _ROWS]\n"
    ) == {
        ("a+", 0, "fullmatch"),
        ("b+sample", 0, "finditer"),
        ("c+sample", 0, "finditer"),
        ("d+", re.I, "match"),
        ("e+", 0, "finditer"),
    }


def test_a_pattern_that_cannot_be_read_is_not_passed_over():
    with pytest.raises(Unresolved):
        uses_of("import re\ndef read(text, shape):\n    return re.search(shape, text)\n")
