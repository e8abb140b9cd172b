"""The figure check: every number in an answer must follow from the data, for its own entity, field and period."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from quoth.checks.figures.claims import Sentence
from quoth.checks.figures.flatten import TooLarge
from quoth.checks.figures.measures import Measure
from quoth.checks.figures.mentions import AnnotatedText, read_passage
from quoth.checks.figures.statements import read_statements
from quoth.checks.figures.tables import Facts, read_facts
from quoth.checks.figures.verdicts import Figure, judge
from quoth.checks.figures.weights import fitted
from quoth.checks.figures.words import WHY
from quoth.core.deadlines import checkpoint
from quoth.core.errors import UsageError

__all__ = ["Figure", "FigureReport", "check_figures"]

MAX_ANSWER = 50_000
MAX_SENTENCE = 2_000


@dataclass(frozen=True)
class FigureReport:
    figures: tuple[Figure, ...]

    @property
    def supported(self) -> bool:
        return all(figure.supported for figure in self.figures)


def read_sentences(answer: str, facts: Facts, question: str) -> Iterator[Sentence]:
    @cache
    def read(text: str, naming: bool) -> AnnotatedText:
        return read_passage(text[:MAX_SENTENCE], facts, naming=naming)

    for statement in read_statements(answer):
        checkpoint()
        if len(statement.text) > MAX_SENTENCE:
            raise TooLarge(f"a sentence may have {MAX_SENTENCE:,} characters")
        passage = read(statement.text, False)
        facts.spend(len(passage.numbers) ** 2 * (len(passage.words) + 10) // 10)
        yield Sentence(statement, question, read)


def _figures(answer: str, evidence: Sequence[object], question: str) -> Iterator[Figure]:
    if len(answer) > MAX_ANSWER:
        raise TooLarge(f"an answer may have {MAX_ANSWER:,} characters")
    facts, tied = read_facts(evidence), list[Measure]()
    for sentence in read_sentences(answer, facts, question):
        yield from judge(sentence, facts, tied, fitted())


def check_figures(answer: str, evidence: Sequence[object], *, question: str = "") -> FigureReport:
    """Checks a Markdown answer against JSON responses, each bare or as {"request", "data", "complete"}.

    A figure that can't be tied to rows and a field is unsupported, as is input past a limit. Trend and comparison
    words are reported too, where the data settles them.
    """
    if isinstance(evidence, str | bytes) or not isinstance(evidence, Sequence):
        raise UsageError("evidence is not a list: pass a list of parsed JSON responses, even if there is only one.")
    try:
        return FigureReport(tuple(_figures(answer, evidence, question)))
    except TooLarge as limit:
        return FigureReport((Figure("", False, WHY["large"].format(limit=limit)),))
