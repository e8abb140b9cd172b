"""Fetches and indexes the docs of corpora.toml, in a work folder outside the checkout."""

import json
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from quoth.config import Settings
from quoth.config.docs import SourceSettings
from quoth.core.resources import cache_folder
from quoth.search.build import refresh
from quoth.search.index import Index

HERE = Path(__file__).parent
WORK = cache_folder().with_name("quoth-training")
CORPORA: dict[str, dict[str, Any]] = tomllib.loads((HERE / "corpora.toml").read_text(encoding="utf-8"))


def cases_of(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (HERE / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def fetch(name: str) -> Path:
    """Unpacks the package without installing it."""
    corpus, target = CORPORA[name], WORK / "docs" / name
    if not (target / corpus["root"]).is_dir():
        target.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            if "debian" in corpus:
                subprocess.run(["apt-get", "download", corpus["debian"]], cwd=scratch, check=True)
                subprocess.run(["dpkg-deb", "-x", next(Path(scratch).glob("*.deb")), target], check=True)
            else:
                source_only = ["--no-deps", "--no-binary", corpus["pypi"].partition("=")[0], "--dest", scratch]
                subprocess.run([sys.executable, "-m", "pip", "download", *source_only, corpus["pypi"]], check=True)
                with tarfile.open(next(Path(scratch).glob("*.tar.gz"))) as archive:
                    archive.extractall(target, filter="data")
    return Path(target / corpus["root"])


def index_of(name: str) -> Index:
    globs = {key: CORPORA[name].get(key, ()) for key in ("include", "exclude")}
    folder = WORK / "index" / name
    refresh(Settings(index=str(folder), sources=(SourceSettings(path=fetch(name), **globs),)))
    return Index(folder)
