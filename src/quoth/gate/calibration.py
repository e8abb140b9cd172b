"""Thresholds measured on one corpus, and whether they still hold for an index."""

import hashlib
import json

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from quoth.core.resources import load_json
from quoth.search.searcher import Profile, Searcher

SAMPLE = 100
KEPT_SHARE = 0.7
"""Docs that have lost or gained more than the rest of their passages are other docs."""


class Basis(BaseModel):
    """What a calibration was measured on."""

    scoring: str
    passages: int
    sample: list[str]


class Calibration(BaseModel):
    """One profile's entry in quoth.calibration.json."""

    quote: float = Field(ge=0, le=1)
    decline: float = Field(ge=0, le=1)
    basis: Basis


def basis_of(searcher: Searcher, profile: Profile) -> Basis:
    keys = np.unique(searcher.index.reader.array("keys"))
    sample = [f"{key:016x}" for key in keys[:SAMPLE].tolist()]
    return Basis(scoring=_scoring(searcher, profile), passages=len(keys), sample=sample)


def _scoring(searcher: Searcher, profile: Profile) -> str:
    """Names all that turns a question into a score: the models, the weights and the retrieval settings."""
    models = searcher.index.manifest.models if profile == "vectors" else {}
    digests = [models[role].digest for role in ("embedder", "reranker") if role in models]
    parts = [digests, searcher.ranking[profile], load_json("gate.json")[profile], searcher.settings.model_dump()]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def find_calibration(searcher: Searcher, profile: Profile) -> tuple[Calibration | None, str]:
    """The calibration that holds, or else why the thresholds are provisional."""
    stored = searcher.index.manifest.calibration.get(profile)
    if stored is None:
        return None, "this index has no calibration"
    try:
        calibration = Calibration.model_validate(stored)
        sample = np.array([int(key, 16) for key in calibration.basis.sample], np.uint64)
    except (ValidationError, ValueError, OverflowError):
        return None, "the calibration can't be read"
    if calibration.basis.scoring != _scoring(searcher, profile):
        return None, "the models, weights or retrieval settings have changed since the calibration"
    keys = np.unique(searcher.index.reader.array("keys"))
    kept = np.isin(sample, keys).sum() / max(1, len(sample)) * calibration.basis.passages
    if kept < KEPT_SHARE * max(calibration.basis.passages, len(keys)):
        return None, "the docs have changed much since the calibration"
    return calibration, ""
