"""How slow work says where it has got to."""

from collections.abc import Callable

Progress = Callable[[str], None]
