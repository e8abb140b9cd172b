"""Private copies of an index's or a model's files, which nothing that happens to their folder can change."""

import hashlib
import io
import logging
import mmap
import os
import tempfile
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

log = logging.getLogger(__name__)

IN_MEMORY_BYTES = 8 << 20
CHUNK_BYTES = 1 << 20
HEADER_BYTES = 4096

Content = bytes | mmap.mmap
_parsing = Lock()
"""NumPy reads a header with `ast`, which in Python 3.11 fails if two threads use it at once."""


def snapshot(path: Path) -> tuple[Content, str]:
    """A copy of the file, and the SHA-256 of that copy. The file itself is closed again, and is never mapped.

    A large one is copied to a nameless temporary file and mapped from there, so only the parts in use take memory.
    """
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size > IN_MEMORY_BYTES:
            try:
                return _mapped_copy(file)
            except OSError as error:
                log.warning("%s is held in memory: %s. Set TMPDIR to a folder with room for it.", path.name, error)
                file.seek(0)
        content = file.read()
    return content, hashlib.sha256(content).hexdigest()


def _mapped_copy(file: io.BufferedReader) -> tuple[Content, str]:
    digest = hashlib.sha256()
    with tempfile.TemporaryFile(prefix="quoth-index-") as copy:
        while chunk := file.read(CHUNK_BYTES):
            digest.update(chunk)
            copy.write(chunk)
        copy.flush()
        # The file may have been emptied since it was measured, and nothing empty can be mapped.
        return mmap.mmap(copy.fileno(), 0, access=mmap.ACCESS_READ) if copy.tell() else b"", digest.hexdigest()


def as_array(content: Content) -> NDArray[Any]:
    """The array in a .npy file's content, as a read-only view of it."""
    header = io.BytesIO(content[:HEADER_BYTES])
    np.lib.format.read_magic(header)
    with _parsing:
        shape, by_column, dtype = np.lib.format.read_array_header_1_0(header)
    return np.frombuffer(content, dtype, offset=header.tell()).reshape(shape, order="F" if by_column else "C")
