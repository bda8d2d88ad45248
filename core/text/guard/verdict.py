"""The guard's answer about one text."""

from typing import NamedTuple

from notedesk.core.text.guard.injection import find_injections
from notedesk.core.text.guard.patterns import Hit
from notedesk.core.text.guard.secrets import find_secrets


class Verdict(NamedTuple):
    secrets: tuple[Hit, ...]
    injections: tuple[Hit, ...]

    @property
    def reasons(self) -> list[str]:
        """What was found, and never the value."""
        return list(dict.fromkeys(hit.label for hit in (*self.secrets, *self.injections)))


CLEAN = Verdict((), ())


def screen(text: str) -> Verdict:
    verdict = Verdict(tuple(find_secrets(text)), tuple(find_injections(text)))
    return CLEAN if verdict == CLEAN else verdict  # one object, so the cache stores it once
