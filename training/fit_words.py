"""Rebuilds src/quoth/data/words.npz, a small table of word meanings: `python -m training.fit_words`.

The embedder (all-MiniLM-L6-v2, Apache-2.0) reads each common English word alone. The table keeps the main directions.
"""

import json
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans

from quoth.config.search import EncoderSettings
from quoth.language.terms import STOPWORDS, stem, terms
from quoth.models.encoders import embedder
from quoth.models.encoders.files import converted

HERE = Path(__file__).parent
OUT = HERE.parent / "src/quoth/data/words.npz"
SIZE = 128
LEVELS = 3
"""Each number is rounded to a whole one within this far of 0, which compresses to under 3 bits."""
FAMILIES = 200
COMPUTING = """admin app authenticate backend backup billing bug cache checkout config cpu crash dashboard debug
deploy docker endpoint firefox firewall github inbox install invoice iphone javascript json kubernetes laptop linux
login logout macos malware oauth offline onboarding outage password plugin postgres proxy reboot refund restart runtime
screenshot sdk signup smartphone spreadsheet sql ssl sync timeout ubuntu uninstall upload url username vpn webhook
wifi workflow"""


def vocabulary(name: str) -> list[str]:
    """One word for each stem. The tokenizer lists words by how common they are, and the order is kept."""
    known = json.loads((converted(name, None) / "tokenizer.json").read_bytes())["model"]["vocab"]
    listed = [word for word in sorted(known, key=known.get) if word.isascii() and word.isalpha() and len(word) > 1]
    first: dict[str, str] = {}
    for word in [*listed, *COMPUTING.split()]:
        if word not in STOPWORDS:
            first.setdefault(stem(word), word)
    return list(first.values())


def main() -> None:
    name = EncoderSettings().embedder
    words = vocabulary(name)
    vectors = embedder(name, None).embed(words)
    # Most of the vocabulary is names and rare words. The centre and the directions must suit the words that people say.
    spoken = {term for path in (HERE / "replies").glob("*.txt") for term in terms(path.read_text(encoding="utf-8"))}
    everyday = np.array([stem(word) in spoken for word in words])
    vectors -= vectors[everyday].mean(axis=0)
    vectors = vectors @ np.linalg.svd(vectors[everyday], full_matrices=False)[2][:SIZE].T
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    families = KMeans(FAMILIES, n_init=1, random_state=0).fit_predict(vectors)
    whole = np.clip(np.round(vectors * SIZE**0.5 * LEVELS / 2), -LEVELS, LEVELS)
    stems = np.frombuffer(" ".join(map(stem, words)).encode(), np.uint8)
    np.savez_compressed(OUT, stems=stems, vectors=whole.astype(np.int8), families=families.astype(np.uint8))


if __name__ == "__main__":
    main()
