"""Every regular expression in a source file, and how the source applies it."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import NamedTuple

from notedesk.core.base.regexes import _Lazy, lazy
from notedesk.core.notes.agents import DIALECTS
from notedesk.core.notes.dialects import Dialect

ROOT = Path(__file__).parents[2]
SOURCES = sorted(
    path.relative_to(ROOT).as_posix()
    for package in ("core", "cli", "tui")
    for path in (ROOT / package).rglob("*.py")
)
_SAMPLE = "sample"
_ANCHORED = {"match", "fullmatch"}
_FLAGS_AT = {re.sub: 4, re.subn: 4, re.split: 3, re.compile: 1, lazy: 1} | dict.fromkeys(
    (re.match, re.fullmatch, re.search, re.findall, re.finditer), 2
)


class Use(NamedTuple):
    pattern: str
    flags: int
    method: str  # `finditer` stands for every way of searching
    line: int


class Unresolved(Exception):
    pass


@cache
def _text(path: str) -> str:
    return (ROOT / path).read_text(encoding="utf-8")


def may_hold_patterns(path: str) -> bool:
    return bool(re.search(r"\b(?:import re|from re|regexes|Pattern)\b", _text(path)))


@cache
def uses_in(path: str) -> list[Use]:
    name = "notedesk." + path.removesuffix(".py").replace("/", ".").removesuffix(".__init__")
    return Module(_text(path), vars(import_module(name))).uses()


class Module:
    def __init__(self, text: str, namespace: dict) -> None:
        self._namespace = namespace
        self._tree = ast.parse(text)
        self._nodes = list(ast.walk(self._tree))
        self._parent = {child: node for node in self._nodes for child in ast.iter_child_nodes(node)}

    def uses(self) -> list[Use]:
        found = [
            use for node in self._nodes if isinstance(node, ast.Call) for use in self._of(node)
        ]
        called = {use.pattern for use in found}
        for node in self._nodes:
            if _is_name(node, ast.Store) and self._scope(node) is self._tree:
                held = _held_in(self._namespace.get(node.id))
                found += [
                    Use(*each, "finditer", node.lineno) for each in held if each[0] not in called
                ]
        found = [use._replace(pattern=_as_text(use.pattern)) for use in found]
        return list({use[:3]: use for use in found}.values())

    def _of(self, call: ast.Call) -> Iterator[Use]:
        function = self._global(call.func)
        fields = getattr(function, "_fields", ()) if isinstance(function, type) else ()
        if "regex" in fields:
            # A table at the top of a module is read from the module itself.
            if self._scope(call) is not self._tree:
                for pattern in self._values(_argument(call, fields.index("regex"), "regex")):
                    yield Use(pattern, re.M, "finditer", call.lineno)
        elif any(function is each for each in _FLAGS_AT):
            patterns = self._values(_argument(call, 0, "pattern"))
            if not patterns:
                return
            flags = _argument(call, _FLAGS_AT[function], "flags")
            methods = self._methods(call) if function in (lazy, re.compile) else {function.__name__}
            for pattern, flag, method in product(
                patterns,
                self._values(flags) if flags else [0],
                sorted(methods) if methods and methods <= _ANCHORED else ["finditer"],
            ):
                yield Use(pattern, int(flag), method, call.lineno)

    def _global(self, node: ast.expr) -> object:
        if isinstance(node, ast.Attribute) and self._global(node.value) is re:
            return getattr(re, node.attr)
        return self._namespace.get(node.id) if isinstance(node, ast.Name) else None

    def _scope(self, node: ast.AST) -> ast.AST:
        while not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Module):
            node = self._parent[node]
        return node

    def _methods(self, call: ast.Call) -> set[str]:
        """What is called on a compiled pattern; an empty name where it is handed on."""
        parent = self._parent[call]
        if not (isinstance(parent, ast.Assign) and isinstance(parent.targets[0], ast.Name)):
            return {getattr(parent, "attr", "")}
        name, scope = parent.targets[0].id, self._scope(call)
        methods = {
            getattr(self._parent[node], "attr", "")
            for node in (self._nodes if scope is self._tree else ast.walk(scope))
            if _is_name(node, ast.Load) and node.id == name
        }
        if scope is self._tree and not name.startswith("_"):
            for text in (_text(path) for path in SOURCES if name in _text(path)):
                code = re.sub(r"(?m)^from \S+ import (?:\([^)]*\)|.*)", "", text)
                methods.update(re.findall(rf"\b{name}\b(?! =)\.?(\w*)", code))
        return methods

    def _values(self, node: ast.expr) -> list:
        """Whatever an expression can stand for."""
        if isinstance(node, ast.Attribute) and node.attr in ("regex", "pattern"):
            return []  # of a table's row or a lazy pattern, which is found where it is made
        if isinstance(node, ast.Attribute) and node.attr in Dialect._fields:
            return [getattr(dialect, node.attr) for dialect in DIALECTS]
        if isinstance(node, ast.Name) and node.id not in self._namespace:
            return self._local(node)
        if isinstance(node, ast.Call) and self._global(node.func) is re.escape:
            return [_SAMPLE]
        if isinstance(node, ast.Call) and ".join(map(re.escape, " in ast.unparse(node):
            return [glue.join([_SAMPLE] * 3) for glue in self._values(node.func.value)]
        if isinstance(node, ast.JoinedStr):
            return ["".join(parts) for parts in product(*map(self._inserted, node.values))]
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            return [a + b for a, b in product(self._values(node.left), self._values(node.right))]
        try:
            return [eval(ast.unparse(node), dict(self._namespace))]
        except NameError:
            raise Unresolved(f"line {node.lineno}: {ast.unparse(node)}") from None

    def _inserted(self, part: ast.expr) -> list[str]:
        with suppress(Unresolved):
            return (
                [*map(str, self._values(part.value))]
                if isinstance(part, ast.FormattedValue)
                else [part.value]
            )
        return [_SAMPLE]

    def _local(self, name: ast.Name) -> list:
        scope, sources = self._scope(name), []
        for node in ast.walk(scope):
            if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name.id:
                sources.append(self._values(node.value))
            elif (
                isinstance(node, ast.For | ast.comprehension)
                and ast.unparse(node.target) == name.id
            ):
                sources += self._values(node.iter)
        parameters = [] if scope is self._tree else [each.arg for each in scope.args.args]
        if name.id in parameters:
            for node in self._nodes:
                if isinstance(node, ast.Call) and ast.unparse(node.func) == scope.name:
                    given = _argument(node, parameters.index(name.id), name.id)
                    sources += [self._values(given)] if given else []
        if not sources:
            raise Unresolved(f"line {name.lineno}: {name.id}")
        return [value for values in sources for value in values]


def _as_text(pattern: str | bytes) -> str:
    return pattern if isinstance(pattern, str) else "(?a)" + pattern.decode("latin-1")


def _is_name(node: ast.AST, context: type) -> bool:
    return isinstance(node, ast.Name) and isinstance(node.ctx, context)


def _argument(call: ast.Call, position: int, name: str) -> ast.expr | None:
    named = (keyword.value for keyword in call.keywords if keyword.arg == name)
    return call.args[position] if position < len(call.args) else next(named, None)


def _held_in(value: object) -> Iterator[tuple[str, int]]:
    if isinstance(value, _Lazy):
        yield value.pattern, int(value._flags)
    elif isinstance(value, re.Pattern):
        yield value.pattern, value.flags
    elif isinstance(value, tuple | list | dict):
        if isinstance(getattr(value, "regex", None), str):
            yield value.regex, int(re.M)
        for each in value.values() if isinstance(value, dict) else value:
            yield from _held_in(each)
