"""Compares `loads` with what real agents send to a scripted model.

Each `*_client.py` here defines one such `CLIENT`. `make clients` runs them all, and records
what arrived; `test_recorded.py` replays that.
"""

import pkgutil
from importlib import import_module

_NAMES = (each.name for each in pkgutil.iter_modules(__path__) if each.name.endswith("_client"))
CLIENTS = {client.name: client for client in (import_module(f"clients.{n}").CLIENT for n in _NAMES)}
