"""Joins ES modules that load together into one file, which compresses better and is one request."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter

_IMPORT = re.compile(r'^import \{([^}]*)\} from "(\.[^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async )?(?:function\*?|const|class) (\w+))", re.MULTILINE)
_STATEMENT = re.compile(r"^(?:import|export)[ {*]", re.MULTILINE)


def join_modules(modules: Mapping[str, str], entries: Sequence[str]) -> dict[str, str]:
    """The modules by path, where each entry holds all that it imports and that no earlier entry holds.

    A module that was joined keeps a scope of its own. One that is loaded with `import()` must not be joined.
    """
    imports = {name: [_resolve(name, path) for _, path in _IMPORT.findall(text)] for name, text in modules.items()}
    homes = {entry: entry for entry in entries}
    for entry in entries:
        waiting = list(imports[entry])
        while waiting:
            if (name := waiting.pop()) not in homes:
                homes[name] = entry
                waiting += imports[name]
    files: dict[str, str] = {}
    for name in TopologicalSorter(imports).static_order():
        text, home = modules[name], homes.get(name, name)
        if _STATEMENT.search(_EXPORT.sub("", _IMPORT.sub("", text))):
            raise ValueError(f"{name} can't be joined. Use only `import {{ a }} from` and `export` on a declaration.")
        files[home] = files.get(home, "") + _linked(name, text, homes, files.get(home, ""))
    return files


def _linked(name: str, text: str, homes: Mapping[str, str], earlier: str) -> str:
    """A module's text, to follow the `earlier` text of its file."""
    home = homes.get(name, name)
    head = ""

    def imported(statement: re.Match[str]) -> str:
        nonlocal head
        source = _resolve(name, statement[2])
        file, variable = homes.get(source, source), _variable(source)
        if file != home:
            taken = f"* as {variable}" if file == source else f"{{{variable}}}"
            line = f'import {taken} from "./{posixpath.relpath(file, posixpath.dirname(home) or ".")}";\n'
            head += "" if line in earlier + head else line
        return f"const {{{statement[1].replace(' as ', ': ')}}} = {variable};"

    body = _IMPORT.sub(imported, text)
    if name == home:
        return head + body
    exports = ",".join(_EXPORT.findall(body))
    return f"{head}export const {_variable(name)} = (() => {{\n{_EXPORT.sub('', body)}\nreturn {{{exports}}};\n}})();\n"


def _resolve(importer: str, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))


def _variable(name: str) -> str:
    return "$" + re.sub(r"\W", "_", name.removesuffix(".js"))
