"""The files that this process has open or mapped."""

import os
from pathlib import Path

import pytest

needs_proc = pytest.mark.skipif(not Path("/proc/self/maps").exists(), reason="needs Linux's /proc")


def held_files():
    mapped = (line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_text().splitlines())
    opened = (os.path.realpath(link) for link in Path("/proc/self/fd").iterdir())
    return {path for path in (*mapped, *opened) if path.startswith("/") and not path.startswith("/proc/")}
