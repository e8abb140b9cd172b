"""Tells English text from text in other languages.

A linear model scores each word by its letters. It is small enough for the browser, which runs the same sums.
`python -m training.fit_language` writes data/language.json.
"""

import re
import unicodedata
from functools import lru_cache

from quoth.core.resources import load_json
from quoth.language.terms import STOPWORDS, words

WORD_BOUND, LOANWORD_BOUND = 40, 10
"""The most that one word counts, in the model's units. It takes more than one odd word to make a text foreign."""

_CODE = re.compile(r"[0-9_/=@`\\]|[A-Za-z][.:][A-Za-z]|[a-z][A-Z]|^-")
_NAME = re.compile("[\"'“‘(]?[A-Z]")
_LATIN_WORD = re.compile("[a-z\u00df-\u00f6\u00f8-\u024f\u1e00-\u1eff]{1,30}")


def is_english(text: str) -> bool:
    """Whether the text is English. So is one that gives too little to go by, such as a keyword or an identifier."""
    found = words(text)
    other_script = sum(max(word) > "\u036f" for word in found)
    if 2 * other_script > max(1, sum(word in STOPWORDS for word in found if len(word) > 1 or word == "i")):
        return False
    return sum(map(_foreignness, prose_words(text))) <= WORD_BOUND


def prose_words(text: str) -> list[str]:
    """The words in Latin letters, without names, identifiers, paths and options, which belong to no language."""
    chunks = unicodedata.normalize("NFC", text).split()
    prose = [chunk for at, chunk in enumerate(chunks) if not (_CODE.search(chunk) or (at and _NAME.match(chunk)))]
    return _LATIN_WORD.findall(" ".join(prose).lower())


def letter_grams(word: str) -> set[str]:
    """The word, and its runs of one to four letters."""
    marked = f"^{word}$"
    return {marked, *(marked[at : at + size] for size in (1, 2, 3, 4) for at in range(len(marked) - size + 1))}


@lru_cache(maxsize=1 << 15)
def _foreignness(word: str) -> int:
    """The log odds that the word isn't English. Other languages borrow English words, but not its function words."""
    model = load_json("language.json")
    total: int = model["bias"] + sum(model["weights"].get(gram, 0) for gram in letter_grams(word))
    return max(-WORD_BOUND if word in STOPWORDS else -LOANWORD_BOUND, min(WORD_BOUND, total))
