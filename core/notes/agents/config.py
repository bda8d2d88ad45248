"""Reads an agent's own settings. A file that cannot be understood counts as empty."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.agents.prompt import read

_JSON5_TOKEN = lazy(
    r"""(?P<double>"(?:[^"\\\n]|\\.)*+"?)|'(?P<single>(?:[^'\\\n]|\\.)*+)'?"""
    r"|(?P<comment>//[^\n]*+|/\*.*?(?:\*/|\Z))|(?P<word>[\w$.+-]++)|\S",
    re.S,
)


class Config:
    def __init__(self, values: object) -> None:
        self._values = values

    def get(self, *keys: str) -> Any:
        value = self._values
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def text(self, *keys: str) -> str:
        value = self.get(*keys)
        return value if isinstance(value, str) and "\0" not in value else ""

    def texts(self, *keys: str) -> list[str]:
        value = self.get(*keys)
        values = value if isinstance(value, list) else []
        return [x for x in values if isinstance(x, str) and "\0" not in x]

    def number(self, *keys: str, default: int) -> int:
        value = self.get(*keys)
        return value if type(value) is int and value >= 0 else default


def read_config(file: Path) -> Config:
    """JSON, TOML or YAML, by its suffix."""
    if text := read(file):
        with suppress(ValueError, RecursionError):
            return Config(
                {".toml": _toml, ".yaml": _yaml, ".yml": _yaml}.get(file.suffix, _json5)(text)
            )
    return Config({})


def _toml(text: str) -> object:
    import tomllib  # slow to import for a hook

    return tomllib.loads(text)


def _yaml(text: str) -> object:
    import yaml  # likewise

    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        return None


def _json5(text: str) -> object:
    """With comments, bare keys, single quotes and trailing commas."""
    with suppress(ValueError):
        return json.loads(text)
    tokens: list[str] = []
    for match in _JSON5_TOKEN.finditer(text):
        if match[0] == ":" and tokens and not tokens[-1].startswith('"'):
            tokens[-1] = json.dumps(tokens[-1])
        elif match[0] in ("]", "}") and tokens[-1:] == [","]:
            tokens.pop()
        if not match["comment"]:
            tokens.append(match[0] if match["single"] is None else json.dumps(match["single"]))
    return json.loads("".join(tokens))
