"""Thresholds measured on one corpus, and whether they still hold for an index."""

import hashlib
import json

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, ValidationError

from quoth.core.resources import load_json
from quoth.search.index import Index
from quoth.search.rehearsed import PREFIX
from quoth.search.searcher import Profile, Searcher
from quoth.search.topics import TOPIC_CHARS

SAMPLE = 100
KEPT_SHARE = 0.7
"""Docs that have lost or gained more than the rest of their passages, or rehearsed questions, are other docs."""


class Basis(BaseModel):
    """What a calibration was measured on."""

    scoring: str
    passages: int
    sample: list[str]
    questions: int = 0
    question_sample: list[str] = []


class Calibration(BaseModel):
    """One profile's entry in quoth.calibration.json."""

    quote: float = Field(ge=0, le=1)
    decline: float = Field(ge=0, le=1)
    basis: Basis


def basis_of(searcher: Searcher, profile: Profile) -> Basis:
    passages, questions = _keys(searcher.index)
    return Basis(
        scoring=_scoring(searcher, profile),
        passages=len(passages),
        sample=_sample(passages),
        questions=len(questions),
        question_sample=_sample(questions),
    )


def _keys(index: Index) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    """The distinct hashes of the passages, and those of the rehearsed questions, in order."""
    questions = index.reader.array(f"{PREFIX}keys") if index.rehearsal else np.empty(0, np.uint64)
    return np.unique(index.reader.array("keys")), np.unique(questions)


def _sample(keys: NDArray[np.uint64]) -> list[str]:
    return [f"{key:016x}" for key in keys[:SAMPLE].tolist()]


def _parse_sample(sample: list[str]) -> NDArray[np.uint64]:
    return np.array([int(key, 16) for key in sample], np.uint64)


def _changed_much(sample: NDArray[np.uint64], count: int, keys: NDArray[np.uint64]) -> bool:
    """Whether `keys` has lost or gained much, against the `count` keys that the sample was taken from."""
    kept = np.isin(sample, keys).sum() / max(1, len(sample)) * count
    return bool(kept < KEPT_SHARE * max(count, len(keys)))


def _scoring(searcher: Searcher, profile: Profile) -> str:
    """Names all that turns a question into a score: the models, the weights and the retrieval settings."""
    models = searcher.index.manifest.models if profile == "vectors" else {}
    digests = [models[role].digest for role in ("embedder", "reranker") if role in models]
    parts = [digests, searcher.ranking[profile], load_json("gate.json")[profile], searcher.settings.model_dump()]
    # Where pages are cut into topics, the signals depend on how long a topic may be.
    parts += [TOPIC_CHARS] if len(searcher.topics.starts) > len(searcher.index.page_starts) else []
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def find_calibration(searcher: Searcher, profile: Profile) -> tuple[Calibration | None, str]:
    """The calibration that holds, or else why the thresholds are provisional."""
    stored = searcher.index.manifest.calibration.get(profile)
    if stored is None:
        return None, "this index has no calibration"
    try:
        calibration = Calibration.model_validate(stored)
        basis = calibration.basis
        sample, question_sample = _parse_sample(basis.sample), _parse_sample(basis.question_sample)
    except (ValidationError, ValueError, OverflowError):
        return None, "the calibration can't be read"
    if basis.scoring != _scoring(searcher, profile):
        return None, "the models, weights or retrieval settings have changed since the calibration"
    passages, questions = _keys(searcher.index)
    if _changed_much(sample, basis.passages, passages):
        return None, "the docs have changed much since the calibration"
    if _changed_much(question_sample, basis.questions, questions):
        return None, "the rehearsed questions have changed much since the calibration"
    return calibration, ""


def lapse_notices(searcher: Searcher, command: str = "quoth calibrate") -> list[str]:
    """What to tell an owner whose calibration of this searcher no longer holds. Nothing if there never was one."""
    manifest = searcher.index.manifest
    profile: Profile = "vectors" if searcher.semantic else "lexical"
    calibration, why = find_calibration(searcher, profile)
    if calibration or profile not in manifest.calibration:
        return []
    tune = "`quoth tune` and " if manifest.tuning else ""
    return [f"The calibration is not in use: {why}. The shipped thresholds apply until you run {tune}`{command}`."]
