"""The literal part of a Python config, read without running it."""

import ast
import warnings
from collections.abc import Collection, Iterator
from typing import Any

from quoth.sources.files import Unreadable
from quoth.sources.yaml_values import UNKNOWN

_LONGEST = 100_000
_READ_ONLY = frozenset({"print", "len", "list", "tuple", "set", "sorted", "str", "repr", "join", "format", "extend"})


def assignments(source: str, watched: Collection[str]) -> dict[str, Any]:
    """What the module assigns outright. A name that is set under a condition, or by a call, is UNKNOWN.

    A list that may be changed holds UNKNOWN, beside each item that it is seen to be given. The `watched` lists count
    as changed by any code that could reach them: `import *`, `exec`, a function, or `config.name`.
    """
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(source).body
        module = _Module(watched)
        for statement in body:
            module.run(statement)
        # A function may be called at any later time.
        for statement in body:
            for node in ast.walk(statement):
                if isinstance(node, ast.FunctionDef | ast.Lambda):
                    module.may_call(node)
    except SyntaxError as error:
        raise Unreadable(f"it is not valid Python at line {error.lineno}") from error
    except (RecursionError, MemoryError) as error:
        raise Unreadable("it is not valid Python") from error
    return module.values


class _Module:
    def __init__(self, watched: Collection[str]) -> None:
        self.watched = watched
        self.values: dict[str, Any] = {}

    def run(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(targets, value) if all(isinstance(target, ast.Name) for target in targets):
                self._may_run(value)
                self.values |= dict.fromkeys(map(ast.unparse, targets), self._value(value))
            case ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self._may_run(value)
                self.values[name] = self._value(value)
            case _ if addition := self._addition(statement.value if isinstance(statement, ast.Expr) else statement):
                self._add(*addition)
            case _:
                self._may_run(statement)

    def may_call(self, function: ast.FunctionDef | ast.Lambda) -> None:
        nodes = list(ast.walk(function))
        shared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        for node in nodes:
            for name, items in list(self._changes(node)):
                is_local = name in own - shared and not isinstance(node, ast.Attribute | ast.Subscript)
                if not is_local and (name in self.watched or isinstance(self.values.get(name), list)):
                    self._doubt(name, items)

    def _may_run(self, code: ast.AST) -> None:
        if isinstance(code, ast.FunctionDef | ast.Lambda):
            return
        for name, items in list(self._changes(code)):
            self._doubt(name, items)
        if _sets_any_name(code):
            for name in self.watched:
                self._doubt(name, [])
        for inner in ast.iter_child_nodes(code):
            self._may_run(inner)

    def _changes(self, node: ast.AST) -> Iterator[tuple[str, Any]]:
        """The names that a node may change, each with what it may add."""
        if addition := self._addition(node):
            yield addition
        match node:
            case ast.Assign([ast.Name(name)], value):
                yield name, self._value(value)
            case ast.Name(name, ast.Store() | ast.Del()):
                yield name, UNKNOWN
            case ast.alias(name, asname) if (asname or name) in {*self.watched, *self.values}:
                yield asname or name, UNKNOWN
            case ast.Attribute(_, name) | ast.Subscript(_, ast.Constant(str(name))) if name in self.watched:
                yield name, UNKNOWN
            case ast.Attribute(ast.Name(name)) | ast.Subscript(ast.Name(name), _, ast.Store() | ast.Del()):
                yield from [(name, UNKNOWN)] if isinstance(self.values.get(name), list) else []
            case ast.Call(function, arguments, keywords) if ast.unparse(function).split(".")[-1] not in _READ_ONLY:
                for given in (*arguments, *(keyword.value for keyword in keywords)):
                    if isinstance(given, ast.Name) and isinstance(self.values.get(given.id), list):
                        yield given.id, UNKNOWN
                    elif isinstance(given, ast.Constant) and given.value in self.watched:
                        yield str(given.value), UNKNOWN

    def _addition(self, node: ast.AST) -> tuple[str, Any] | None:
        match node:
            case ast.AugAssign(ast.Name(name), ast.Add(), value) | ast.Call(
                ast.Attribute(ast.Name(name), "extend"), [value]
            ):
                return name, self._value(value)
            case ast.Call(ast.Attribute(ast.Name(name), "append"), [value]):
                return name, [self._value(value)]
        return None

    def _add(self, name: str, more: Any) -> None:
        known = self.values.get(name, UNKNOWN)
        if isinstance(known, list):  # In place, since another name may hold the same list.
            known += (more if isinstance(more, list) else [UNKNOWN]) if len(known) < _LONGEST else [UNKNOWN]
        else:
            self.values[name] = _sum(known, more)

    def _doubt(self, name: str, more: Any) -> None:
        if isinstance(self.values.get(name), list) or isinstance(more, list):
            self._add(name, [*(more if isinstance(more, list) else []), UNKNOWN])
        else:
            self.values[name] = UNKNOWN

    def _value(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self.values.get(name, UNKNOWN)
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                parts = (self._value(i.value) if isinstance(i, ast.Starred) else [self._value(i)] for i in items)
                return _bounded([item for part in parts for item in (part if isinstance(part, list) else [UNKNOWN])])
            case ast.Dict(keys, items):
                pairs = zip(keys, items, strict=True)
                return {str(key.value): self._value(item) for key, item in pairs if isinstance(key, ast.Constant)}
            case ast.BinOp(left, ast.Add(), right):
                return _sum(self._value(left), self._value(right))
            case ast.IfExp(_, first, second):
                return _sum(_sum(self._value(first), UNKNOWN), self._value(second))
            case ast.JoinedStr(parts):
                texts = [self._value(part.value if isinstance(part, ast.FormattedValue) else part) for part in parts]
                return "".join(texts)[:_LONGEST] if all(isinstance(text, str) for text in texts) else UNKNOWN
        return UNKNOWN


def _sets_any_name(node: ast.AST) -> bool:
    match node:
        case ast.alias("*") | ast.Call(ast.Name("exec" | "execfile"), [_] | [_, ast.Call(), *_]):
            return True
        case ast.Attribute(ast.Call(ast.Name("globals" | "locals" | "vars"), []), "update"):
            return True
        case ast.Subscript(ast.Call(ast.Name("globals" | "locals" | "vars"), []), key, ast.Store()):
            return not isinstance(key, ast.Constant)
        case ast.Call(_, arguments):
            return any(isinstance(given, ast.Call) and ast.unparse(given) == "globals()" for given in arguments)
    return False


def _sum(left: Any, right: Any) -> Any:
    if isinstance(left, str) and isinstance(right, str):
        return (left + right)[:_LONGEST]
    if isinstance(left, list) or isinstance(right, list):
        return _bounded([item for side in (left, right) for item in (side if isinstance(side, list) else [UNKNOWN])])
    return UNKNOWN


def _bounded(items: list[Any]) -> list[Any]:
    return items if len(items) <= _LONGEST else [*items[:_LONGEST], UNKNOWN]
