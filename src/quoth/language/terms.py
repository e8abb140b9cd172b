"""Text to the terms that lexical search matches."""

import re
import unicodedata
from functools import lru_cache
from threading import Lock

from Stemmer import Stemmer

from quoth.core.resources import load_json

STOPWORDS = frozenset(load_json("terms.json")["stopwords"])
OTHER_FUNCTION_WORDS = frozenset(load_json("terms.json")["other_function_words"])
LONGEST_TERM = 60
FOREIGN_STEM = 6
"""Words with letters outside ASCII match by this many first letters, which drops most languages' endings."""

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTERS = rf"[^\W_{_UNSPACED}]+"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|{_LETTERS}(?:[._-]{{1,2}}{_LETTERS})*")
_PART_BREAK = re.compile(r"[._-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")
_stemmer, _stemmer_lock = Stemmer("english", 0), Lock()


def words(text: str) -> list[str]:
    """Runs of letters and digits, in lower case."""
    return _WORD.findall(text.lower())


def stem(word: str) -> str:
    return english_stem(word) if word.isascii() else word[:FOREIGN_STEM]


def english_stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def terms(text: str) -> list[str]:
    """Stems without stopwords. An identifier gives itself and its parts; unspaced scripts give pairs of letters."""
    return [term for chunk in text.split() for term in chunk_terms(chunk)]


def chunk_terms(chunk: str) -> tuple[str, ...]:
    return _remembered(chunk) if len(chunk) <= LONGEST_TERM else _split(chunk)


def _split(chunk: str) -> tuple[str, ...]:
    if not chunk.isascii():
        chunk = unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", chunk)))
    found: list[str] = []
    for token in _TOKEN.finditer(chunk):
        if run := token[1]:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
            continue
        parts = [part.lower() for part in _PART_BREAK.split(token[0])]
        if len(parts) > 1:
            # Joined, so that max_age, maxAge and max-age meet; versions keep their dots, so that 1.12 isn't 11.2.
            found.append(token[0].lower() if token[0][0].isdigit() else stem("".join(parts)))
        found += [stem(part) for part in parts if part not in STOPWORDS]
    return tuple(term for term in found if len(term) <= LONGEST_TERM)


_remembered = lru_cache(maxsize=1 << 17)(_split)
