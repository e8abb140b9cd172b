"""The operations of one or more APIs, and which of them a question needs."""

import logging
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from quoth.api.access import Access, settable
from quoth.api.routing.chains import Chains, as_last, covering, is_own, softmax
from quoth.api.routing.purpose import ApiWords, Purpose, read_purpose
from quoth.api.routing.question import MAX_CHARACTERS, read_question
from quoth.api.routing.relevance import Relevance, Scores
from quoth.config import Settings
from quoth.config.api import ApiSettings
from quoth.core.errors import QuothError, UsageError
from quoth.core.resources import load_json
from quoth.core.section import Section
from quoth.core.strings import Strings
from quoth.search.index import Index
from quoth.search.location import is_address
from quoth.sources.api import Field, Operation, read_descriptions
from quoth.sources.api.sections import ApiSections
from quoth.sources.api.stored import ROLE
from quoth.sources.api.suppliers import Need

if TYPE_CHECKING:
    from quoth.models.encoders import LoadedEmbedder

MATCH = 0.3
"""The share of a question's words that the best operation must have to count as a match."""
_WHOAMI = re.compile(r"/(?:me|self|user|myself|whoami|current[-_]?user)/?$", re.IGNORECASE)


@dataclass(frozen=True)
class Route:
    """The operations that a question needs, and what it wants of them."""

    operations: tuple[Operation, ...]
    """The best fit first, then the others by how likely they are to be needed, be it only to supply an id.
    For data, only reads that the owner allows. For a change, writes. For the docs, any."""
    scores: tuple[float, ...]
    """For each operation, from 0 to 1: the chance that it is the one that was asked about."""
    matched: bool
    """If false, no operation fits, and `operations` are merely the closest."""
    chances: Mapping[Purpose, float]

    @property
    def purpose(self) -> Purpose:
        return max(self.chances, key=self.chances.__getitem__)

    @property
    def refused(self) -> bool:
        return self.purpose == "change"


class Catalog:
    """The operations of the described APIs. It ranks them for a question, and sends nothing."""

    def __init__(self, settings: Settings, index: Index | None = None) -> None:
        """Reads `settings.apis`, from the index where it holds them as they are today.

        The embedder is loaded at the first `route`, and never without `settings.vectors`.
        """
        if not settings.apis:
            raise UsageError("No API description was named. Pass its file, or list [[apis]] in quoth.toml.")
        self._settings = settings
        self._descriptions = read_descriptions(settings.apis, _stored(settings, index))
        self.access = {
            each.name: Access(api, each) for api, each in zip(settings.apis, self._descriptions, strict=True)
        }
        self.operations = tuple(operation for each in self._descriptions for operation in each.operations)
        self.notices = [notice for each in self._descriptions for notice in each.notices]
        self._words = ApiWords.of(self.operations)

    @classmethod
    def load(cls, *paths: str | os.PathLike[str], vectors: bool = True) -> Self:
        models_dir = Path(folder) if (folder := os.environ.get("QUOTH_MODELS_DIR")) else None
        return cls(
            Settings(apis=tuple(ApiSettings(path=Path(path)) for path in paths), vectors=vectors, models_dir=models_dir)
        )

    def find(self, name: str, api: str = "") -> Operation | None:
        """The operation of this name, which is `GET /path` or an operation id."""
        named = (each for each in self.operations if name and name in (each.key, each.operation_id))
        return next((each for each in named if api in ("", each.api)), None)

    def can_call(self, operation: Operation) -> bool:
        return operation.api in self.access and self.access[operation.api].refusal(operation) is None

    def parameters(self, operation: Operation) -> dict[str, Field]:
        """The parameters of an operation that a question may set."""
        return settable(operation, self.access[operation.api].api)

    def whoami(self, api: str) -> Operation | None:
        """The read that gives the authenticated user."""
        own = (each for each in self.operations if each.api == api and is_own(each) and self.can_call(each))
        return next((each for each in own if _WHOAMI.search(each.path) and "{" not in each.path), None)

    def needs(self, operation: Operation) -> tuple[Need, ...]:
        """An operation's required parameters that other operations can supply, with those operations."""
        return self._needs[operation]

    def section(self, operation: Operation) -> Section:
        """An operation's documentation, just as the index has it."""
        return self._sections[operation.api].section(self.access[operation.api].described(operation) or operation)

    def outline(self, operation: Operation) -> Section:
        """An operation's section without its text, at almost no cost."""
        return self._sections[operation.api].outlines[operation]

    @cached_property
    def outlines(self) -> dict[str, Section]:
        """All that is written from the descriptions, by page: the operations' outlines, and how to authenticate."""
        authentication = filter(None, (each.authentication for each in self._sections.values()))
        return {each.page: each for each in (*map(self.outline, self.operations), *authentication)}

    def purpose(self, question: str) -> dict[Purpose, float]:
        """The chance of each purpose, as in `route(question).chances`, at almost no cost."""
        return read_purpose(question[:MAX_CHARACTERS], self._words)

    def route(self, question: str, limit: int = 8, *, purpose: Purpose | None = None) -> Route:
        """Ranks the operations for a question. `purpose` is for a caller that knows it already."""
        chances = {purpose: 1.0} if purpose else self.purpose(question)
        read = read_question(question, self._relevance.knows)
        fit = self._relevance.fit(read)
        likeliest = max(chances, key=chances.__getitem__)
        offered, leaning = self._offered(likeliest, chances)
        if not offered.any():
            return Route((), (), False, chances)
        scores = np.where(offered, self._chains.as_target(read, fit) + leaning, -np.inf)
        shares, covered = softmax(scores), fit.covered
        order = [int(shares.argmax())]
        if likeliest != "change" and self._allowed[order[0]]:
            chains = self._chains.candidates(read, fit, self._allowed)
            features = self._chains.features(read, fit, chains)
            weights = load_json("routes.json")["vectors" if self._relevance.has_vectors else "words"]
            odds = softmax(np.sum([weights[name] * values for name, values in features.items()], axis=0))
            if likeliest == "data":
                shares = as_last(chains, odds, len(scores))
            # A question about the docs may be about a write, so the closest of those keep some places.
            order = covering(chains, odds, int(shares.argmax()), limit if likeliest == "data" else limit - limit // 3)
        best = order[0]
        closest = (int(at) for at in np.argsort(-scores, kind="stable")[:limit] if offered[at])
        order = list(dict.fromkeys([*order, *closest]))[:limit]
        return Route(
            tuple(self.operations[at] for at in order),
            tuple(float(shares[at]) for at in order),
            bool(covered[best] >= MATCH),
            chances,
        )

    def _offered(self, purpose: Purpose, chances: Mapping[Purpose, float]) -> tuple[np.ndarray, Scores]:
        """Which operations may be offered, and what each loses for being of the less likely kind."""
        reads = np.array([each.is_read for each in self.operations])
        if purpose == "docs":
            return np.ones_like(reads), np.where(reads, 0.0, -4 * chances.get("data", 0))
        return ~reads if purpose == "change" else self._allowed, np.zeros(len(reads))

    @cached_property
    def _allowed(self) -> np.ndarray:
        return np.array([each.is_read and self.access[each.api].allows(each) for each in self.operations])

    @cached_property
    def _needs(self) -> dict[Operation, tuple[Need, ...]]:
        return {op: needs for each in self._sections.values() for op, needs in each.needs.items()}

    @cached_property
    def _chains(self) -> Chains:
        return Chains(self.operations, self._needs)

    @cached_property
    def _sections(self) -> dict[str, ApiSections]:
        strings = Strings(self._settings.strings)
        return {
            each.name: ApiSections(each, self.access[each.name].api.docs_url, strings) for each in self._descriptions
        }

    @cached_property
    def _relevance(self) -> Relevance:
        return Relevance(self.operations, self._embedder() if self._settings.vectors else None)

    def _embedder(self) -> "LoadedEmbedder | None":
        from quoth.models.encoders import embedder

        try:
            return embedder(self._settings.encoders.embedder, self._settings.models_dir)
        except QuothError as error:
            self.notices.append(f"Operations are matched by their words alone. {error}")
            logging.getLogger(__name__).warning(self.notices[-1])
            return None


def _stored(settings: Settings, index: Index | None) -> Sequence[str]:
    """The index's parsed descriptions. They decide what may be called, so those of a downloaded index are not used."""
    if index is None or ROLE not in index.manifest.files or is_address(settings.index):
        return ()
    return index.reader.lines(ROLE)
