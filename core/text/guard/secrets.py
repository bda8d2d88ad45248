"""Credentials: finds them by prefix, label, table or command, and masks them."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from notedesk.core.base.regexes import lowered
from notedesk.core.text.guard.issuer_tokens import GOOGLE_API_KEY, ISSUER_TOKENS
from notedesk.core.text.guard.known_places import KNOWN_PLACES
from notedesk.core.text.guard.labels import labelled_values
from notedesk.core.text.guard.password_commands import PASSWORD_COMMANDS
from notedesk.core.text.guard.patterns import Hit, HitSpan, by_stem, located, matching, replace
from notedesk.core.text.guard.private_keys import PRIVATE_KEY, masked_key, private_keys
from notedesk.core.text.guard.tables import table_values

MASK = "********"
REDACTED = "REDACTED"  # for text that is stored: a word leaves a header valid YAML

_PATTERNS = (*ISSUER_TOKENS, *KNOWN_PLACES, *PASSWORD_COMMANDS)
_CUES = by_stem(
    (cue for pattern in _PATTERNS for cue in pattern.cues),
    stems=("pass", "ldap", "login", "root", "admin", "auth", "key", "token", "secret", "cred", "_"),
)
_MAX_REPEATED = 50  # each value costs one pass over the text


def find_secrets(text: str) -> list[Hit]:
    lower = lowered(text)
    present = {cue for stem, cues in _CUES.items() if stem in lower for cue in cues if cue in lower}
    cued = [x for x in _PATTERNS if not present.isdisjoint(x.cues)] if present else []
    spans = [
        *private_keys(text, lower),
        *matching(cued, text, lower),
        *labelled_values(text, lower),
        *table_values(text, lower),
    ]
    return located(text, [*spans, *_repeats(text, spans)]) if spans else []


def is_issued(value: str, label: str) -> bool:
    """Whether its form alone shows it to be a credential. Apps publish Google's keys."""
    if label in (PRIVATE_KEY, GOOGLE_API_KEY):
        return label == PRIVATE_KEY
    return any(matching(ISSUER_TOKENS, value, lowered(value)))


def secret_values(text: str) -> set[str]:
    return {text[hit.start : hit.end] for hit in find_secrets(text)}


def _repeats(text: str, spans: list[HitSpan]) -> Iterator[HitSpan]:
    """Once a value is known for a secret it is one everywhere, unless it is an ordinary word."""
    labels = {text[start:end]: label for start, end, label in reversed(spans)}
    distinctive = (value for value in reversed(labels) if len(value) > 5 and not value.isalpha())
    for value in islice(distinctive, _MAX_REPEATED):
        end = 0
        while (start := text.find(value, end)) >= 0:
            end = start + len(value)
            if not re.search(r"\w", text[max(start - 1, 0) : start] + text[end : end + 1]):
                yield HitSpan(start, end, labels[value])


def mask_secrets(text: str, mask: str = MASK, found: Iterable[Hit] | None = None) -> str:
    """The text with every secret hidden, and every line still where it was."""

    def masked(hit: Hit) -> str:
        value = text[hit.start : hit.end]
        return masked_key(value, mask) if hit.label == PRIVATE_KEY else re.sub(r"\S+", mask, value)

    return replace(text, find_secrets(text) if found is None else found, masked)


def without_secrets(text: str) -> str:
    return mask_secrets(text, REDACTED)
