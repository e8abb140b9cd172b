"""The index on disk: content-named files, and a manifest that is renamed into place last."""

import hashlib
import io
import json
import os
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from quoth.core.errors import QuothError
from quoth.core.snapshot import Content, as_array, snapshot

FORMAT = 2
MANIFEST = "manifest.json"
LOCK = ".lock"
OWN_FILE = re.compile(r"[a-z_]+-[0-9a-f]{16}\.(?:npy|txt)|\.writing")
READING_THREADS = 4
BUSY_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 2)


class FileRecord(BaseModel):
    name: str = Field(pattern=r"^[a-z_]+-[0-9a-f]{16}\.(npy|txt)$")
    sha256: str
    size: int

    def is_intact(self, folder: Path) -> bool:
        if not (folder / self.name).is_file():
            return False
        with (folder / self.name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


class ModelRecord(BaseModel):
    name: str
    digest: str


class Manifest(BaseModel):
    format: int = FORMAT
    files: dict[str, FileRecord] = {}
    models: dict[str, ModelRecord] = {}
    """By role: embedder, reranker, and their multilingual twins. Empty for an index without vectors."""
    languages: list[str] = []
    calibration: dict[str, Any] = {}
    tuning: dict[str, Any] = {}


class DamagedIndex(QuothError):
    def __init__(self, folder: Path | str, cause: str) -> None:
        super().__init__(f"The index in {folder} is damaged: {cause}. Run `quoth index` again to rebuild it.")


class MissingIndex(QuothError):
    def __init__(self, folder: Path) -> None:
        super().__init__(f"There is no index in {folder}. Run `quoth index DOCS` first, or name an index with --index.")


def manifest_bytes(folder: Path) -> bytes:
    try:
        return (folder / MANIFEST).read_bytes()
    except (FileNotFoundError, NotADirectoryError) as error:
        raise MissingIndex(folder) from error


def version_of(manifest: bytes) -> str:
    return hashlib.sha256(manifest).hexdigest()[:16]


def parse_manifest(raw: bytes, folder: Path | str) -> Manifest:
    try:
        fields = json.loads(raw)
        if fields["format"] > FORMAT:
            raise QuothError(
                f"The index in {folder} has format {fields['format']}, and this Quoth reads up to {FORMAT}. "
                "Upgrade Quoth, or build an index in another folder."
            )
        return Manifest.model_validate(fields)
    except (ValueError, TypeError, KeyError, ValidationError) as error:
        raise DamagedIndex(folder, f"{MANIFEST} can't be read") from error


class Lines(Sequence[str]):
    """The lines of a file, decoded when asked for."""

    def __init__(self, content: Content, starts: NDArray[np.int64]) -> None:
        self._content, self._starts = content, starts

    def __len__(self) -> int:
        return len(self._starts) - 1

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        if isinstance(at, slice):
            return [self[number] for number in range(len(self))[at]]
        return self._content[self._starts[at] : self._starts[at + 1] - 1].decode()


class FolderReader:
    """Reads an index. It copies and verifies every file at once, so no later change to the folder reaches it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        while True:
            raw = manifest_bytes(folder)
            self.manifest = parse_manifest(raw, folder)
            try:
                with ThreadPoolExecutor(READING_THREADS) as threads:
                    loaded = threads.map(self._load, self.manifest.files.values())
                    self._files = dict(zip(self.manifest.files, loaded, strict=True))
                break
            except FileNotFoundError as error:
                if raw == manifest_bytes(folder):  # Otherwise a build has just replaced the index: read the new one.
                    raise DamagedIndex(folder, f"{Path(error.filename).name} is missing") from error
        self.version = version_of(raw)

    def _load(self, stored: FileRecord) -> Any:
        content, digest = snapshot(self.folder / stored.name)
        if digest != stored.sha256:
            raise DamagedIndex(self.folder, f"{stored.name} has changed")
        return as_array(content) if stored.name.endswith(".npy") else content

    def array(self, role: str) -> Any:
        if role not in self._files:
            raise DamagedIndex(self.folder, f"{MANIFEST} lists no {role}")
        return self._files[role]

    def lines(self, role: str) -> Lines:
        return Lines(self.array(role), self.array(f"{role}_starts"))


class MemoryWriter:
    """Replaces files of an opened index, in memory only."""

    def __init__(self, reader: FolderReader) -> None:
        self._files = reader._files

    def array(self, role: str, values: NDArray[Any]) -> None:
        self._files[role] = values

    def lines(self, role: str, lines: Iterable[str]) -> None:
        encoded = [line.encode() + b"\n" for line in lines]
        self._files[role] = b"".join(encoded)
        self.array(f"{role}_starts", np.cumsum([0, *map(len, encoded)], dtype=np.int64))


class FolderWriter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, FileRecord] = {}
        self._draft = folder / ".writing"

    def array(self, role: str, values: NDArray[Any]) -> None:
        header = io.BytesIO()
        np.lib.format.write_array_header_1_0(header, np.lib.format.header_data_from_array_1_0(values))
        self._store(role, "npy", [header.getvalue(), values.tobytes("A")])

    def lines(self, role: str, lines: Iterable[str]) -> None:
        starts = [0]

        def encoded() -> Iterator[bytes]:
            for line in lines:
                content = line.encode() + b"\n"
                starts.append(starts[-1] + len(content))
                yield content

        self._store(role, "txt", encoded())
        self.array(f"{role}_starts", np.array(starts, np.int64))

    def commit(self, manifest: Manifest) -> None:
        self.commit_bytes(manifest.model_copy(update={"files": self.files}).model_dump_json(indent=1).encode())

    def commit_bytes(self, manifest: bytes) -> None:
        self._write([manifest])
        # After a power cut, the manifest must neither precede its files nor lag behind the sweep.
        _sync(self.folder)
        self._place(MANIFEST)
        _sync(self.folder)

    def copy(self, stored: FileRecord, chunks: Iterable[bytes], origin: str) -> None:
        if self._write(chunks) != stored.sha256:
            raise DamagedIndex(origin, f"{stored.name} has changed")
        self._place(stored.name)

    def _store(self, role: str, suffix: str, chunks: Iterable[bytes]) -> None:
        digest = self._write(chunks)
        self.files[role] = FileRecord(
            name=f"{role}-{digest[:16]}.{suffix}", sha256=digest, size=self._draft.stat().st_size
        )
        if self.files[role].is_intact(self.folder):
            self._draft.unlink()
        else:
            self._place(self.files[role].name)

    def _place(self, name: str) -> None:
        """Renames the draft. Windows refuses while another program, such as a server, is reading the file there."""
        for pause in BUSY_PAUSES:
            with suppress(PermissionError):
                self._draft.replace(self.folder / name)
                return
            time.sleep(pause)
        self._draft.replace(self.folder / name)

    def _write(self, chunks: Iterable[bytes]) -> str:
        digest = hashlib.sha256()
        with self._draft.open("wb") as file:
            for chunk in chunks:
                digest.update(chunk)
                file.write(chunk)
            file.flush()
            os.fsync(file.fileno())
        return digest.hexdigest()


def _sync(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network file systems can't sync a folder.
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


@contextmanager
def writing(folder: Path) -> Iterator[FolderWriter]:
    """Locks the folder and gives a writer. However the build ends, only the files in the manifest stay."""
    from filelock import FileLock

    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / LOCK):
            _refuse_foreign(folder)
            _sweep(folder)  # What a killed build left may be what fills the disk.
            try:
                yield FolderWriter(folder)
            finally:
                _sweep(folder)
    except OSError as error:
        cause = error.strerror or error
        raise QuothError(f"Can't write the index in {folder}: {cause}. Any earlier index there still works.") from error


def _refuse_foreign(folder: Path) -> None:
    """Refuses a folder with someone else's manifest.json, such as a web site's."""
    names = {path.name for path in folder.iterdir()}
    if MANIFEST in names and not any(map(OWN_FILE.fullmatch, names)):
        try:
            parse_manifest((folder / MANIFEST).read_bytes(), folder)
        except DamagedIndex:
            raise QuothError(f"{folder} holds a {MANIFEST} that isn't Quoth's. Pass another folder as --out.") from None


def _sweep(folder: Path) -> None:
    try:
        kept = {stored.name for stored in parse_manifest((folder / MANIFEST).read_bytes(), folder).files.values()}
    except FileNotFoundError:
        kept = set()
    except QuothError:
        return
    for path in folder.iterdir():
        if OWN_FILE.fullmatch(path.name) and path.name not in kept:
            with suppress(PermissionError):  # On Windows, another program has it open. The next build removes it.
                path.unlink()
