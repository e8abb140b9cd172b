"""Finding and opening files, within the project and within limits."""

import os
from collections.abc import Iterator
from pathlib import Path

MAX_BYTES = 10_000_000
PDF, NOTEBOOK = ".pdf", ".ipynb"
MAX_BYTES_WITH_PICTURES = 50_000_000
"""For a PDF or a notebook, most of whose bytes are not text."""
MAX_DEPTH = 100
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep; flatten it, or leave it out with --exclude"
_LARGER_THAN = "it is larger than {} MB; split it, or leave it out with --exclude"
TOO_LARGE = _LARGER_THAN.format(MAX_BYTES // 1_000_000)
EXPANDS = "its repeated headings, links or substitutions make it far larger than its file; leave it out with --exclude"

_PROJECT_MARKS = (".git", ".hg", "pyproject.toml", "setup.py", "package.json", "Cargo.toml", "go.mod")
_TOOL_FOLDERS = frozenset({"node_modules", "__pycache__", "site-packages"})


class Unreadable(Exception):
    """Why one file can't be read. It is named, and the other files are read all the same."""


class BadYaml(Unreadable):
    """A slip in YAML's syntax, as against a limit that is passed."""


def read_bytes(path: Path, max_bytes: int = MAX_BYTES, too_large: str = TOO_LARGE) -> bytes:
    try:
        if not path.is_file():
            raise Unreadable("there is no such file")
        if path.stat().st_size > max_bytes:
            raise Unreadable(too_large)
        return path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it can't be opened ({error.strerror})") from error


def decode(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise Unreadable("it is not UTF-8; save it as UTF-8") from error
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\0") > max(len(text) // 4, 1):  # UTF-16 with no byte order mark.
        raise Unreadable("it is not UTF-8 text; save it as UTF-8")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable(f"line {line:,} has a NUL character; remove it")
    return text


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def read_inside(path: Path, project: Path) -> bytes:
    try:
        real = Path(os.path.realpath(path))
    except ValueError as error:
        raise Unreadable("there is no such file") from error
    if not real.is_relative_to(project) or ".git" in real.relative_to(project).parts:
        raise Unreadable("it is outside the project")
    if path.suffix.lower() in (PDF, NOTEBOOK):
        return read_bytes(real, MAX_BYTES_WITH_PICTURES, _LARGER_THAN.format(MAX_BYTES_WITH_PICTURES // 1_000_000))
    return read_bytes(real)


def settings_file(folder: Path, *names: str) -> Path | None:
    """The first of the folder's files of these names, in any letter case, as on Windows and macOS."""
    try:
        files = sorted((file for file in folder.iterdir() if file.name.lower() in names), reverse=True)
    except OSError:
        return None
    return next((file for name in names for file in files if file.name.lower() == name and file.is_file()), None)


def nearby(folder: Path) -> Iterator[Path]:
    """The folder and the few above it that may belong to the same project."""
    for candidate in (folder, *folder.parents[:3]):
        yield candidate
        if (candidate / ".git").exists():
            return


def project_of(folder: Path) -> Path:
    """What includes and symbolic links may reach: the checkout around the folder, or else the folder alone."""
    marked = [above for above in nearby(folder) if any((above / mark).exists() for mark in _PROJECT_MARKS)]
    marked = [above for above in marked if above not in (Path.home(), above.parent)]
    if not marked:
        return folder
    return marked[-1] if (marked[-1] / ".git").exists() else marked[0]


def walk(top: Path, project: Path) -> Iterator[tuple[str, str]]:
    """Each file under `top`, with why it can't be used, if so. A folder that is not entered ends in a slash."""
    pending, entered = [""], {top}
    while pending:
        folder = pending.pop()
        try:
            entries = sorted(os.scandir(top / folder), key=lambda entry: entry.name)
        except OSError:
            yield folder, "can't be opened"
            continue
        for entry in entries:
            name = folder + entry.name
            if entry.name.startswith(".") or entry.name in _TOOL_FOLDERS:
                continue
            real = Path(os.path.realpath(entry)) if entry.is_symlink() else None
            if real and not (real.exists() and real.is_relative_to(project)):
                yield f"{name}/" if real.is_dir() else name, "linked to something missing or outside the project"
            elif not entry.is_dir():
                yield name, ""
            elif real and (top.is_relative_to(real) or any(real.is_relative_to(other) for other in entered)):
                yield name + "/", "linked to a folder that is read already"
            elif not Path(entry, "pyvenv.cfg").exists():
                entered.update([real] if real else [])
                pending.append(name + "/")
