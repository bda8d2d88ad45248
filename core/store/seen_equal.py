"""The track of shared versions that the local file was seen to equal. No plan moves it.

A decision is in the ledger, which the Mind Maintainer writes too, and `reconcile` orders the two.
"""

from enum import StrEnum
from typing import NamedTuple

from notedesk.core.store.baselines import Baselines


class BaseSource(StrEnum):
    REVIEWED = "reviewed"  # a decision settled it, or both sides were seen equal
    HISTORY = "history"  # local is a past version of shared
    GUESSED = "guessed"  # the past version most like local
    PROPOSED = "proposed"  # one of those, with a change that this host proposed and shared took


class Sighting(NamedTuple):
    hash: str
    source: BaseSource
    ref: str | None
    timestamp: str
    decisions: int  # how many the path had by then; it orders the two without trusting a clock
    executable: list[str] | None = None  # of a skill's files; None where it was not recorded


class SeenEqual(Baselines[Sighting]):
    name, row = "shared", Sighting
