"""Counts requests over the last minute."""

from collections import deque
from math import ceil

_MINUTE = 60


class Rate:
    def __init__(self, per_minute: int) -> None:
        """0 is no limit."""
        self._times: deque[float] = deque(maxlen=per_minute)

    def wait(self, now: float) -> int:
        """Seconds until another is allowed. At 0 this one is, and it is counted."""
        is_full = self._times and len(self._times) == self._times.maxlen
        if is_full and (left := self._times[0] + _MINUTE - now) > 0:
            return ceil(left)
        self._times.append(now)
        return 0
