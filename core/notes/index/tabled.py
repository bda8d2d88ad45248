"""A fact that SQL must be able to ask about, and so has tables of its own."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from notedesk.core.notes.page import Fact

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class TabledFact(Fact[T]):
    store: Callable[[sqlite3.Connection, dict[int, T]], None] = field(compare=False)  # by page id
