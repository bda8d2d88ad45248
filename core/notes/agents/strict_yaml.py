"""YAML as an agent's own parser takes it: all or nothing, and with the kind of each value."""

from contextlib import suppress
from typing import Any

from notedesk.core.base.regexes import lazy
from notedesk.core.notes.header import over_limit

_NOT_TEXT = lazy(r"~|null|Null|NULL|true|True|TRUE|false|False|FALSE|[-+]?\d+(?:\.\d+)?|")


class Bare(str):
    """An unquoted null, number or truth value, as it was typed."""

    @property
    def is_null(self) -> bool:
        return self.lower() in ("", "~", "null")


class Keys(dict[str, Any]):
    repeated: frozenset[str] = frozenset()


def load(text: str, depth: int = 2) -> object:
    """None if it is not valid. Lists and keys below `depth` come empty, so aliases cannot swell."""
    import yaml  # slow to import for a hook

    def value(node: yaml.Node, depth: int) -> object:
        if isinstance(node, yaml.ScalarNode):
            return (
                Bare(node.value)
                if not node.style and _NOT_TEXT.fullmatch(node.value)
                else node.value
            )
        members = node.value if depth else []
        if isinstance(node, yaml.SequenceNode):
            return [value(member, depth - 1) for member in members]
        keys = Keys()
        for key, member in members:
            if (name := str(value(key, 0))) in keys:
                keys.repeated |= {name}
            keys[name] = value(member, depth - 1)
        return keys

    with suppress(yaml.YAMLError, ValueError):
        if not over_limit(text):
            top = yaml.compose(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
            return value(top, depth) if top else Keys()
    return None


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
