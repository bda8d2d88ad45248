"""Printing. Everything passes the guard first."""

import json
import sys
from typing import TextIO

from notedesk.core.text.guard import safe
from notedesk.core.text.guard.secrets import mask_secrets


def say(text: str) -> None:
    _write(sys.stdout, text)


def warn(text: str) -> None:
    _write(sys.stderr, text)


def say_json(value: object) -> None:
    print(json.dumps(masked(value), indent=2))


def masked(value: object) -> object:
    if isinstance(value, dict):
        return {key: masked(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [masked(item) for item in value]
    return mask_secrets(value) if isinstance(value, str) else value


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    print(safe(text).encode(encoding, "backslashreplace").decode(encoding), file=stream)
