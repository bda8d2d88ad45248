"""Masks parts of a file by what the whole file shows.

A line of a private key, or a password far from its label, looks harmless by itself.
"""

import re

from notedesk.core.base.regexes import lowered
from notedesk.core.text.guard.secrets import MASK, mask_secrets, secret_values

_SHORTEST_IN_A_WORD = 6  # a shorter value is hidden only where it stands alone


class Masker:
    def __init__(self, *versions: str) -> None:
        """A secret that any version of the file gives away is masked in all of them."""
        whole = "\n\n".join(dict.fromkeys(versions))
        masked = mask_secrets(whole)
        pairs = zip(whole.split("\n"), masked.split("\n"), strict=True) if masked != whole else ()
        self._lines = {line: hidden for line, hidden in pairs if line != hidden}

    def __call__(self, part: str) -> str:
        """`part` is whole lines of one of the versions."""
        if not self._lines:
            return part
        return "\n".join(self._lines.get(line, line) for line in part.split("\n"))


def masked_together(*versions: str) -> list[str]:
    return list(map(Masker(*versions), versions))


class KnownSecrets:
    """For text that is written about a file, where a bare password looks like any word."""

    def __init__(self, *texts: str) -> None:
        values = (value for text in dict.fromkeys(texts) for value in secret_values(text))
        lines = {lowered(line.strip()) for value in values for line in value.split("\n")}
        in_file_names = {re.sub(r"[\W_]+", "-", line).strip("-") for line in lines}
        self._values = sorted(filter(None, lines | in_file_names), key=len, reverse=True)

    def mask(self, text: str, mask: str = MASK) -> str:
        """Hides these secrets, in any case, and whatever others `text` gives away by itself."""
        text = mask_secrets(text, mask)
        lower = lowered(text)
        for value in self._values:
            if value in lower and value not in mask.lower():
                text = _without(value, text, mask)
                lower = lowered(text)
        return text


def _without(value: str, text: str, mask: str) -> str:
    if len(value) >= _SHORTEST_IN_A_WORD:
        return re.sub(re.escape(value), mask, text, flags=re.IGNORECASE)
    return re.sub(rf"(?i)(?<![^\W_]){re.escape(value)}(?![^\W_])", mask, text)
