"""A reply as numbers: its own words and meaning, and how close it is to the question."""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from quoth.conversation.replies.similarity import mean_vectors, similarity
from quoth.language.meanings import family
from quoth.language.terms import STOPWORDS, stem, terms
from quoth.models.encoders.bert import Floats
from quoth.models.messages import below, ngrams, plain_tokens

SLOTS = 1 << 14
"""Runs of words and of letters are each hashed to half of these places, so that no vocabulary is stored."""

Embed = Callable[[Sequence[str]], Floats]

_UNREAD = re.compile(r'[-_/;"“”`\n]')
_INVERTED = re.compile(
    r"(?:^|[.!?,:] )(?:am|is|are|was|were|do|does|did|have|has|had|can|could|will|would|shall|should|may)\b"
    r"(?! you (?:please )?(?:tell|describe|explain))"
)
_ASKING = re.compile(r"(?:^|[.!?,:] )(?:wh(?:at|ich|en|ere|o|y)|how)\b")


@dataclass(frozen=True)
class Features:
    slots: NDArray[np.intp]
    """The places of the runs of words and of letters that the reply has."""
    meaning: Floats
    """The reply's vector, its product with the question's, and `closeness`."""
    fit: Floats
    """The two vectors and `closeness`: what tells whether a statement bears on the question."""
    stance: NDArray[np.intp]
    """The places of the reply's words, alone and with each of the question's: what tells a yes from a no."""


def takes_yes_or_no(question: str) -> bool:
    text = question.lower().strip()
    return bool(_INVERTED.search(text)) and not _ASKING.search(text)


def read(question: str, reply: str, topic: str, embed: Embed | None) -> Features:
    """The features of a reply. With no `embed`, a text's vector is the mean of its words'."""
    reply, closed = reply.strip().rstrip(".!") or reply, takes_yes_or_no(question)
    asked, said, about = (embed or mean_vectors)([question, reply, topic or question])
    near, around = similarity(question, reply), similarity(f"{question} {topic}", reply)
    cosine = float(asked @ said)
    measures = np.array([cosine, min(cosine, 0.25), about @ said, near.whole, near.closest, around.whole])
    measures = np.append(6 * (measures - 0.15), min(near.says, 4) / 2 - 1)
    closeness = np.concatenate([measures, measures * closed, [closed]])
    # The factors set how freely each part is fitted, since all weights are held back alike.
    meaning = np.concatenate([4 * said, 25 * said * asked, closeness], dtype=np.float32)
    fit = np.concatenate([said, asked, 4 * said * asked, closeness], dtype=np.float32)
    letters = f" {reply.lower()} "
    said_words = plain_tokens(_UNREAD.sub(" ", reply))
    slots = {2 * _hashed(name) for name in _word_runs(question, said_words, closed)}
    slots |= {2 * _hashed(letters[at : at + 4]) + 1 for at in range(len(reply))}
    return Features(np.array(sorted(slots), np.intp), meaning, fit, _stance(question, said_words))


def _stance(question: str, said: Sequence[str]) -> NDArray[np.intp]:
    """Words count with the question's, since "it hangs" is a no to "Any error?" and a yes to "Is it stuck?"."""
    stems = [stem(word) for word in said]
    names = {*stems, *(f"{a} {b}" for a, b in pairwise(["^", *stems, "$"]))}
    names |= {f"{asked}:{word}" for asked in terms(question) for word in stems}
    return np.array(sorted({_hashed(name, SLOTS) for name in names}), np.intp)


def _hashed(name: str, places: int = SLOTS // 2) -> int:
    return zlib.crc32(name.encode(errors="replace")) % places


def _word_runs(question: str, said: Sequence[str], closed: bool) -> set[str]:
    """Runs of the reply's words, and of its shape, in which the words that name a topic are masked."""
    echoed = set(terms(question))
    stems, shape = [stem(word) for word in said], [_masked(word, echoed) for word in said]
    sizes = below("length", len(said), (2, 3, 5, 8, 12)) | below("content", sum(map(str.isupper, shape)), (1, 2, 3, 5))
    names = {*stems, *(f"{a} {b}" for a, b in pairwise(["^", *stems, "$"])), *ngrams(shape), *sizes}
    names.update(f"~{family(word)}" for word in stems)
    # "No thanks" answers a question that takes a yes or a no, and declines any other.
    return names | {f"{closed} {name}" for name in (*shape, *sizes, *(f"^{word}" for word in stems[:1]))}


def _masked(word: str, echoed: set[str]) -> str:
    """N for a number, Q for a word of the question's, W for another that names something, X for an unknown one."""
    if word in STOPWORDS or not any(map(str.isalnum, word)):
        return word
    if any(map(str.isdigit, word)):
        return "N"
    return "Q" if stem(word) in echoed else "X" if family(stem(word)) is None else "W"
