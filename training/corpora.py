"""Fetches and indexes the docs of corpora.toml, in a work folder outside the checkout."""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zlib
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
REHEARSED = [
    *(f"{path.stem}+questions" for path in sorted((HERE / "questions").glob("*.jsonl"))),
    *(f"{name}+half" for name in ("borg", "gnucash", "hatch")),
]
"""The corpora with their questions, which for Django and Git cover a part; and some with those of half their pages."""


def corpus_of(variant: str) -> str:
    return variant.partition("+")[0]


def cases_of(variant: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (HERE / "cases" / f"{corpus_of(variant)}.jsonl").read_bytes().splitlines()]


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


def index_of(variant: str) -> Index:
    """The index of a corpus, or of one of `REHEARSED`, which starts as a copy so that no passage is embedded twice."""
    name, folder = corpus_of(variant), WORK / "index" / variant
    home = WORK / "homes" / variant
    home.mkdir(parents=True, exist_ok=True)
    if variant != name:
        if not folder.exists():
            shutil.copytree(WORK / "index" / name, folder)
        lines = (HERE / "questions" / f"{name}.jsonl").read_bytes().splitlines(keepends=True)
        if variant.endswith("+half"):
            lines = [line for line in lines if zlib.crc32(json.loads(line)["page"].encode()) % 2]
        (home / "quoth.questions.jsonl").write_bytes(b"".join(lines))
    globs = {key: CORPORA[name].get(key, ()) for key in ("include", "exclude")}
    refresh(Settings(home=home, index=str(folder), sources=(SourceSettings(path=fetch(name), **globs),)))
    return Index(folder)
