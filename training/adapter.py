"""Fits the query adapter. Every other passage of a question's docs is a negative, so the hardest ones count most."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from quoth.search.adapter import QueryAdapter
from quoth.search.searcher import Searcher
from quoth.search.semantic import QUESTION_TOKENS
from training.corpora import cases_of

SHARPNESS = 25
STEPS = 16
RATE = 20
RANK = 64


@dataclass(frozen=True)
class Pairs:
    """One corpus's vectors, and which passages answer each question."""

    questions: np.ndarray
    passages: np.ndarray
    answers: np.ndarray


def pairs_of(name: str, searcher: Searcher) -> Pairs:
    index, answering = searcher.index, {}
    for case in cases_of(name):
        sections = (number for page in case["pages"] for number in index.page_sections(page))
        near = (passage for number in sections for passage in index.section_passages(number))
        if held := [at for at in near if any(span in index.body(at) for span in case.get("evidence", ()))]:
            answering[case["question"]] = held
    passages = index.reader.array("embedder").astype(np.float32)
    answers = np.zeros((len(answering), len(passages)), bool)
    for row, held in zip(answers, answering.values(), strict=True):
        row[held] = True
    questions = searcher.semantic.embedder.embed(list(answering), QUESTION_TOKENS, queries=True)
    return Pairs(questions, passages / np.linalg.norm(passages, axis=1, keepdims=True), answers)


def fit_adapter(corpora: Sequence[Pairs]) -> QueryAdapter:
    """A few steps of gradient ascent on the answers' share of a softmax. Stopping early is what keeps it general."""
    size, count = corpora[0].passages.shape[1], sum(len(each.questions) for each in corpora)
    change = np.zeros((size, size), np.float32)
    for _ in range(STEPS):
        change += RATE / count * sum(_slope(each, change) for each in corpora)
    left, sizes, right = np.linalg.svd(change)
    return QueryAdapter(left[:, :RANK] * sizes[:RANK], right[:RANK])


def _slope(pairs: Pairs, change: np.ndarray) -> np.ndarray:
    odds = np.exp(SHARPNESS * (pairs.questions + pairs.questions @ change) @ pairs.passages.T)
    wanted = odds * pairs.answers
    pull = wanted / wanted.sum(axis=1, keepdims=True) - odds / odds.sum(axis=1, keepdims=True)
    return pairs.questions.T @ (pull @ pairs.passages)
