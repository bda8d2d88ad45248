"""Masks parts of a file by what the whole file shows.

A line of a private key, or a password far from its label, looks harmless by itself.
"""

from notedesk.core.guard.secrets import mask_secrets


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
