"""Tests that a value read from JSON has the shape of a type, such as `dict[str, list[int]]`."""

from collections.abc import Callable
from types import UnionType
from typing import Any, get_args, get_origin

_Test = Callable[[object], bool]


def has_shape(value: object, shape: Any) -> bool:
    """A `tuple` shape is a list of that length. A dict of shapes names keys, and allows others."""
    return _test_for(shape)(value)


def shaped(value: object, shape: Any) -> Any:
    """The value, or None if it has another shape."""
    return value if has_shape(value, shape) else None


def _test_for(shape: Any) -> _Test:
    """The shape is taken apart once, for a value that may have many thousands of rows."""
    if isinstance(shape, dict):
        return _record_test({key: _test_for(part) for key, part in shape.items()})
    if isinstance(shape, list):
        return _list_test(_test_for(shape[0]))
    origin, parts = get_origin(shape), get_args(shape)
    if origin is list:
        return _list_test(_test_for(parts[0]))
    if origin is dict:
        return _table_test(_test_for(parts[1]))
    if origin is tuple:
        return _row_test(parts)
    if _is_plain(shape):
        return lambda value: isinstance(value, shape)
    alternatives = [_test_for(part) for part in parts]
    return lambda value: any(test(value) for test in alternatives)


def _is_plain(shape: Any) -> bool:
    """Whether `isinstance` can test it."""
    return all(map(_is_plain, get_args(shape))) if type(shape) is UnionType else type(shape) is type


def _record_test(tests: dict[str, _Test]) -> _Test:
    return lambda value: (
        isinstance(value, dict) and all(test(value.get(key)) for key, test in tests.items())
    )


def _list_test(test: _Test) -> _Test:
    return lambda value: isinstance(value, list) and all(map(test, value))


def _table_test(test: _Test) -> _Test:
    return lambda value: isinstance(value, dict) and all(map(test, value.values()))


def _row_test(parts: tuple[Any, ...]) -> _Test:
    types = [part if _is_plain(part) else object for part in parts]
    nested = [(at, _test_for(part)) for at, part in enumerate(parts) if not _is_plain(part)]
    return lambda value: (
        isinstance(value, list)
        and len(value) == len(types)
        and all(map(isinstance, value, types))
        and (not nested or all(test(value[at]) for at, test in nested))
    )
