"""Questions that the owner has matched to their sections in the dashboard, and their rewordings."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from heapq import nlargest
from operator import itemgetter
from pathlib import Path

from quoth.core.errors import QuothError
from quoth.language.terms import terms
from quoth.language.wording import wording_key

log = logging.getLogger(__name__)

COMPARED = 8
"""How many of the owner's questions, by the terms that they share, a message may be a rewording of."""
NEAR = 0.5


@dataclass(frozen=True)
class Mend:
    question: str
    sections: tuple[int, ...]
    """Those that answer it, the best first. With none, it is no rewording of another mended question."""


class Mends:
    """Finds the sections that the owner has named for a question."""

    def __init__(self, mends: Sequence[Mend] = (), models_dir: Path | None = None, *, encoders: bool = False) -> None:
        self._by_wording = {wording_key(mend.question): mend for mend in mends}
        self._by_term: dict[str, list[Mend]] = defaultdict(list)
        self._terms = {mend: set(terms(mend.question)) for mend in self._by_wording.values()}
        for mend, own in self._terms.items():
            for term in own:
                self._by_term[term].append(mend)
        self._any = any(mend.sections for mend in self._terms)
        self._is_same = lru_cache(maxsize=4096)(partial(_is_same, models_dir=models_dir, encoders=encoders))

    def __bool__(self) -> bool:
        return self._any

    def exact(self, question: str) -> tuple[int, ...] | None:
        """The sections of this very question. None if the owner has said nothing of it."""
        mend = self._by_wording.get(wording_key(question))
        return mend.sections if mend else None

    def reworded(self, question: str) -> tuple[int, ...]:
        """The sections on which all the mends agree that ask the same in other words."""
        same = [mend.sections for _, mend in self._likeliest(question) if self._is_same(mend.question, question)]
        return tuple(number for number in same[0] if all(number in others for others in same)) if same else ()

    def near(self, question: str) -> tuple[int, ...]:
        """The sections of the mend that is most like a question. It may ask something else, so they are no quote."""
        return next((mend.sections for share, mend in self._likeliest(question) if share >= NEAR), ())

    def _likeliest(self, question: str) -> list[tuple[float, Mend]]:
        """The mends that have most terms in common with a question, each with that share of their terms."""
        asked = set(terms(question))
        sharing = {mend: self._terms[mend] for term in sorted(asked) for mend in self._by_term.get(term, ())}
        shares = ((len(asked & own) / len(asked | own), mend) for mend, own in sharing.items())
        return nlargest(COMPARED, shares, itemgetter(0))


def _is_same(mended: str, question: str, models_dir: Path | None, encoders: bool) -> bool:
    """The answer cache's test, which gives up many rewordings in order to take no other question for one."""
    from quoth.answers.cache.equivalence import same_question

    try:
        return same_question(mended, question, models_dir=models_dir, encoders=encoders)
    except QuothError as error:
        log.warning("Questions could not be compared: %s", error)
        return False
