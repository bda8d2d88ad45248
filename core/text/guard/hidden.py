"""Characters that nobody sees, except where a script or an emoji needs them."""

import re
from collections.abc import Iterator

from notedesk.core.base.regexes import lazy
from notedesk.core.text.guard.patterns import line_after, line_before

_RUN = lazy(
    "[\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\u3164\ufe00-\ufe0f\ufeff"
    "\U000e0000-\U000e007f\U000e0100-\U000e01ef]+"
)
_FLAG_TAGS = lazy(
    "[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,4}\U000e007f"
)
_SELECTOR = lazy("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
_RIGHT_TO_LEFT = lazy("[\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
# Hebrew to Sinhala, Tibetan, Myanmar, Khmer, Mongolian, and Arabic's presentation forms.
_JOINING = lazy("[\u0590-\u0dff\u0f00-\u109f\u1780-\u18af\ufb1d-\ufdff\ufe70-\ufefc]")
# Thai to Myanmar, Khmer, and Chinese, Japanese and Korean.
_UNSPACED = lazy("[\u0e00-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef]")
_EMOJI_PAIR = lazy("[\u2190-\u2bff\U0001f000-\U0001faff]{2}")
_MARKS = "\u061c\u200e\u200f"
_EMBEDDINGS = "\u202a\u202b\u202c\u2066\u2067\u2068\u2069"  # not the two overrides
_LONGEST_HONEST_RUN = 4


def hidden_runs(text: str) -> Iterator[tuple[int, int]]:
    if not text.isascii():
        for run in _RUN.finditer(text, text.startswith("\ufeff")):
            if not _is_needed(run):
                yield run.span()


def _is_needed(run: re.Match[str]) -> bool:
    text, (start, end) = run.string, run.span()
    before, after = text[max(start - 1, 0) : start], text[end : end + 1]
    if before == "\U0001f3f4" and _FLAG_TAGS.fullmatch(run[0]):
        return True
    rest = run[0]
    if _SELECTOR.match(rest) and not (before.isascii() and before.isalpha()):
        rest = rest[1:].removeprefix("\ufe0f")  # editors double this one
    if len(rest) > _LONGEST_HONEST_RUN:
        return False
    if rest.strip(_MARKS + _EMBEDDINGS) != rest and _RIGHT_TO_LEFT.search(
        line_before(text, start, 300) + line_after(text, end, 300)
    ):
        rest = rest.strip(_MARKS + _EMBEDDINGS)
    return not rest or _belongs_between(before, rest, after)


def _belongs_between(before: str, hidden: str, after: str) -> bool:
    around = before + after
    if hidden == "\u200b":
        return bool(_UNSPACED.search(around))
    if hidden == "\u200d" and _EMOJI_PAIR.fullmatch(around):
        return True
    if hidden == "\u200c" and around in ("ff", "fi", "fl", "ft"):  # German breaks a ligature
        return True
    if len(hidden) <= 2 and not hidden.strip("\u200c\u200d"):
        return bool(_JOINING.search(around))
    splits_a_word = len(around) == 2 and around.isascii() and around.isalpha()
    # Appending one file to another leaves its byte order mark.
    return len(hidden) == 1 and hidden in _MARKS + "\u2060\ufeff" and not splits_a_word
