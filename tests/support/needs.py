"""What tests need from the machine. A missing thing skips the test, except in CI, where it fails it."""

import os
import shutil
import socket
from functools import partial
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
LIGHTER = {"chromium": "chromium-headless-shell"}
"""Builds that are taken in a program's place. Without its own windows to draw, Chromium takes half the time."""


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    """The path of a program on PATH, in the sbin and PostgreSQL folders of Debian, or where .ci/run installs them."""
    folders = [os.environ["PATH"], "/usr/sbin", *Path("/usr/lib/postgresql").glob("*/bin"), ROOT / ".tools/bin"]
    find = partial(shutil.which, path=os.pathsep.join(map(str, folders)))
    return find(LIGHTER.get(name, name)) or find(name) or missing(f"{name} is not installed")


def shared(relative):
    """A path in the outside data, which lies beside the checkout and is no part of the project."""
    path = ROOT.parent / "shared" / relative
    return path if path.exists() else pytest.skip(f"../shared/{relative} is absent")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]
