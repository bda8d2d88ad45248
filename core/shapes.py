"""Tests that a value read from JSON has the shape of a type, such as `dict[str, list[int]]`."""

from types import UnionType
from typing import Any, get_args, get_origin


def has_shape(value: object, shape: Any) -> bool:
    """A `tuple` shape is a list of that length. A dict of shapes names keys, and allows others."""
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(
            has_shape(value.get(key), part) for key, part in shape.items()
        )
    if isinstance(shape, list):
        return isinstance(value, list) and all(has_shape(item, shape[0]) for item in value)
    origin, parts = get_origin(shape), get_args(shape)
    if origin is UnionType:
        return any(has_shape(value, part) for part in parts)
    if origin is dict:
        return isinstance(value, dict) and all(has_shape(v, parts[1]) for v in value.values())
    if origin is list:
        return has_shape(value, [parts[0]])
    if origin is tuple:
        return (
            isinstance(value, list)
            and len(value) == len(parts)
            and all(map(has_shape, value, parts))
        )
    return isinstance(value, shape)
