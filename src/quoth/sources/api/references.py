"""Follows $ref, within a description and to the files beside it. Nothing is ever downloaded."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from quoth.sources.api.files import DescriptionFiles
from quoth.sources.files import Unreadable
from quoth.sources.yaml_values import listed, table

MAX_HOPS = 32
MAX_FILES = 5000

Node = dict[str, Any]


def text(value: Any) -> str:
    """A scalar as text, without the lone surrogates that JSON can spell and UTF-8 can't."""
    return str(value).strip().encode(errors="replace").decode() if isinstance(value, str | int | float) else ""


def is_true(value: Any) -> bool:
    """Whether a value is true, which some descriptions write as a string."""
    return value is True or (isinstance(value, str) and value.lower() == "true")


class RefResolver:
    """Resolves one description's references, and notes those that lead nowhere."""

    def __init__(self, files: DescriptionFiles, root: Node) -> None:
        self._source, self._path = files, files.root
        self._files: dict[Path, Any] = {self._path: root}
        self._targets: dict[str, Any] = {}
        self.broken: dict[str, str] = {}
        """Why each reference that led nowhere did so."""

    def follow(self, value: Any) -> tuple[Node, str]:
        """What a value stands for, under the keys written beside its $ref, and the name that it was reached by."""
        node, name = table(value), ""
        for _ in range(MAX_HOPS):
            if not isinstance(reference := node.get("$ref"), str):
                return node, name
            name = name or re.sub(r"\.(?:json|ya?ml)#?$", "", text(unquote(reference.rpartition("/")[2])))
            beside = {key: item for key, item in node.items() if key != "$ref"}
            target = table(self._target(reference))
            node = target | beside if beside else target
        self.broken[text(table(value).get("$ref"))] = "it leads only to itself"
        return {}, name

    def _target(self, reference: str) -> Any:
        if reference not in self._targets:
            try:
                self._targets[reference] = self._find(reference)
            except Unreadable as error:
                self._targets[reference] = None
                self.broken[reference.replace(quote(f"{self._path.parent}/"), "")] = str(error).partition(";")[0]
        return self._targets[reference]

    def _find(self, reference: str) -> Any:
        file, _, pointer = reference.partition("#")
        if _is_remote(file):
            raise Unreadable("it is remote")
        value = self._file(unquote(file)) if file else self._files[self._path]
        if pointer[:1] not in ("", "/"):
            raise Unreadable("it is not a JSON pointer")
        for step in unquote(pointer).split("/")[1:]:
            if isinstance(value, list) and re.fullmatch("[0-9]{1,9}", step) and int(step) < len(value):
                value = value[int(step)]
            elif (value := table(value).get(step.replace("~1", "/").replace("~0", "~"))) is None:
                raise Unreadable("its target is missing")
        return value

    def _file(self, name: str) -> Any:
        path = self._source.locate(name)
        if path not in self._files:
            if len(self._files) > MAX_FILES:
                raise Unreadable(f"the description has more than {MAX_FILES:,} files")
            try:
                self._files[path] = _anchored(self._source.load(name), path)
            except Unreadable as error:
                self._files[path] = error
        self._source.note(name)
        if isinstance(failure := self._files[path], Unreadable):
            raise Unreadable(str(failure))
        return self._files[path]


def _is_remote(file: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+.-]+:|//", file))


def _anchored(document: Any, path: Path) -> Any:
    """Makes another file's references absolute, so that a value means the same wherever it is read from."""
    pending = [document]
    while pending:
        node = pending.pop()
        if isinstance(reference := table(node).get("$ref"), str) and not _is_remote(reference):
            file, _, pointer = reference.partition("#")
            node["$ref"] = f"{quote(str(path.parent / text(unquote(file)) if file else path))}#{pointer}"
        pending += node.values() if isinstance(node, dict) else listed(node)
    return document
