"""The stack that people assemble: sentence-transformers, bm25s and a CrossEncoder over 20 fused candidates.

`stack.py download` fetches the models. `stack.py build PASSAGES FOLDER` indexes a JSON list of texts. `stack.py ask
FOLDER` answers each line of standard input with its passages' numbers, best first, and the milliseconds that it took.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

import bm25s
import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer
from Stemmer import Stemmer

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
CANDIDATES = 20


def tokens(texts: list[str]) -> bm25s.tokenization.Tokenized:
    return bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer("english"), show_progress=False)


def download() -> None:
    SentenceTransformer(EMBEDDER)
    CrossEncoder(RERANKER)


def build(passages: Path, folder: Path) -> None:
    texts = json.loads(passages.read_bytes())
    lexical = bm25s.BM25()
    lexical.index(tokens(texts), show_progress=False)
    lexical.save(folder)
    embedder = SentenceTransformer(EMBEDDER, local_files_only=True)
    np.save(folder / "vectors.npy", embedder.encode(texts, normalize_embeddings=True))
    (folder / "texts.json").write_text(json.dumps(texts), encoding="utf-8")


def ask(folder: Path) -> None:
    embedder = SentenceTransformer(EMBEDDER, local_files_only=True)
    reranker = CrossEncoder(RERANKER, local_files_only=True)
    lexical, vectors = bm25s.BM25.load(folder, mmap=True), np.load(folder / "vectors.npy", mmap_mode="r")
    texts = json.loads((folder / "texts.json").read_bytes())
    for line in sys.stdin:
        question, started = json.loads(line)["question"], time.perf_counter()
        by_words = lexical.retrieve(tokens([question]), k=CANDIDATES, show_progress=False).documents[0]
        # einsum, since the threads that BLAS leaves spinning would slow the reranker.
        cosines = np.einsum("ij,j->i", vectors, embedder.encode(question, normalize_embeddings=True))
        fused = Counter[int]()
        for ranking in (by_words, np.argsort(-cosines)[:CANDIDATES]):
            fused.update({int(number): 1 / (60 + place) for place, number in enumerate(ranking)})
        candidates = [number for number, _ in fused.most_common(CANDIDATES)]
        scores = reranker.predict([(question, texts[number]) for number in candidates])
        best = [candidates[at] for at in np.argsort(-scores)]
        print(json.dumps({"passages": best, "ms": (time.perf_counter() - started) * 1000}))


if __name__ == "__main__":
    {"download": download, "build": build, "ask": ask}[sys.argv[1]](*map(Path, sys.argv[2:]))
