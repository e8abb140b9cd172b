"""The stack that people assemble: sentence-transformers, bm25s and a CrossEncoder over 20 fused candidates.

`stack.py build PASSAGES FOLDER` indexes a JSON list of texts. `stack.py ask FOLDER` answers each line of standard
input, and prints the milliseconds that it took.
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


def build(passages: Path, folder: Path) -> None:
    texts = json.loads(passages.read_bytes())
    lexical = bm25s.BM25()
    lexical.index(tokens(texts), show_progress=False)
    lexical.save(folder)
    np.save(folder / "vectors.npy", SentenceTransformer(EMBEDDER).encode(texts, normalize_embeddings=True))
    (folder / "texts.json").write_text(json.dumps(texts), encoding="utf-8")


def ask(folder: Path) -> None:
    embedder, reranker = SentenceTransformer(EMBEDDER), CrossEncoder(RERANKER)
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
        candidates = [texts[number] for number, _ in fused.most_common(CANDIDATES)]
        best = candidates[reranker.predict([(question, text) for text in candidates]).argmax()]
        print(json.dumps({"text": best, "ms": (time.perf_counter() - started) * 1000}))


if __name__ == "__main__":
    {"build": build, "ask": ask}[sys.argv[1]](*map(Path, sys.argv[2:]))
