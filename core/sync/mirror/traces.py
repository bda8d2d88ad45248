"""Knows a purged text again without keeping it.

A trace is its length and a short, salted hash, which never leave this machine.
"""

from collections.abc import Collection
from hashlib import blake2s

from notedesk.core.base.regexes import lazy

Trace = tuple[int, str]

_START = lazy(r"(?<![^\W_])\S|[^\w\s]")  # of a word, or of any other sign


def trace_of(text: str, salt: str) -> Trace:
    return len(text), blake2s(f"{salt}{text}".encode(errors="replace"), digest_size=5).hexdigest()


def has_traces(text: str, traces: Collection[Trace], salt: str) -> bool:
    lengths = {length for length, _ in traces}
    starts = [found.start() for found in _START.finditer(text)] if traces else []
    return any(trace_of(text[at : at + n], salt) in traces for n in lengths for at in starts)
