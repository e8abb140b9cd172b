"""Whether passages support an answer, sentence by sentence, with no chat model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from quoth.checks.conflicts import find_absent_value, find_conflict, find_name, find_negation
from quoth.checks.designations import respelled
from quoth.checks.evidence import EvidenceIndex
from quoth.checks.parts import AnswerPart
from quoth.checks.sources import LocalVerdict as LocalVerdict
from quoth.checks.sources import Sources
from quoth.checks.statements import Statement, content, without_asides
from quoth.core.errors import UsageError
from quoth.language.detection import is_english

MAX_ANSWER = 20_000
MAX_PASSAGES = 500_000
"""Both in characters."""
MAX_CLAIMS = 200
"""The most that the entailment model is given to read in one call."""
MAX_DOUBT = 0.6
"""A claim fails if it is likelier than this to be unsupported. Over a half, since one failure costs a whole answer."""
MIN_OVERLAP = 0.35
"""The share of a claim's words that the passages must have, where no model reads it."""
LONG_CLAUSE = 5
"""A clause with this many content words needs that share by itself."""
ADAPTED = 0.6
"""The score of code that is not the docs' own, but has only their names. What it does is not read."""
CONTRADICTED = "the passages contradict this"
NOT_SAID = "the passages do not say this"
UNREAD = "this or its passage is not in English, which is all that this check reads"

Verdict = tuple[float, str]
"""A score, and the reason to give if that is too low."""


@dataclass(frozen=True)
class Claim:
    sentence: str
    supported: bool
    score: float
    """From 0 to 1; a claim is supported from 0.5. It ranks claims, and is not a probability."""
    why: str
    """What is wrong with it. Empty if it is supported."""
    passage: int | None
    """The index of the passage that comes closest, if any shares a word with it."""


@dataclass(frozen=True)
class ClaimReport:
    """What `check_claims` found of each sentence."""

    claims: tuple[Claim, ...]

    @property
    def supported(self) -> bool:
        """Whether every claim is supported, as in an answer that claims nothing."""
        return all(claim.supported for claim in self.claims)


def triage(answer: str, passages: Sequence[str], *, question: str = "") -> list[LocalVerdict]:
    """Sorts the claims of a Markdown answer, in any language and with no model, into close, wrong and open."""
    return [verdict for _, verdict in _sources(answer, passages, question).verdicts()]


def _sources(answer: str, passages: Sequence[str], question: str) -> Sources:
    if isinstance(passages, str):
        raise UsageError("passages is one string: pass a list of strings.")
    if not all(isinstance(passage, str) for passage in passages):
        raise UsageError("A passage is not a string: pass the text of each, or use check_figures for JSON.")
    if len(answer) > MAX_ANSWER or len(question) + sum(map(len, passages)) > MAX_PASSAGES:
        raise UsageError(
            f"Too much text to check: the limits are {MAX_ANSWER:,} characters of answer and {MAX_PASSAGES:,} "
            "of passages. Check it in parts."
        )
    return Sources(respelled(answer, [question, *passages]), passages, question)


def check_claims(
    answer: str,
    passages: Sequence[str],
    *,
    question: str = "",
    models_dir: Path | None = None,
    encoders: bool = True,
) -> ClaimReport:
    """Checks each claim of a Markdown answer, code included, against English passages.

    Names and values in `question` may be repeated. Without `encoders`, only the checks in code run.
    """
    sources = _sources(answer, passages, question)
    claims = settle(sources)
    verdicts = {part: verdict for part, _, verdict in claims}
    left = [part for part, verdict in verdicts.items() if verdict is None]
    evidence = sources.evidence
    weighed = _by_model(left, sources, models_dir) if encoders and left else [_by_rules(one, evidence) for one in left]
    found = dict(zip(left, weighed, strict=True))
    return ClaimReport(tuple(_claim(part, verdicts[part] or found[part], passage) for part, passage, _ in claims))


def settle(sources: Sources) -> list[tuple[AnswerPart, int | None, Verdict | None]]:
    """Each claim with its closest passage, and with its verdict if that takes no weighing."""
    return [
        (part, local.passage, _plain_verdict(part, local, sources))
        for part, local in sources.verdicts()
        if local.status != "open" or _asserts(part)
    ]


def _asserts(part: AnswerPart) -> bool:
    """Whether it is more than a hedge or a question to the reader."""
    return part.role == "code" or not is_english(part.text) or bool(part.statement.keys and part.text[-1] != "?")


def _claim(part: AnswerPart, verdict: Verdict, passage: int | None) -> Claim:
    score, why = verdict
    sentence = part.text if part.role == "code" else part.cells or without_asides(part.text) or part.text
    return Claim(sentence.replace("`", ""), score >= 0.5, score, "" if score >= 0.5 else why, passage)


def _plain_verdict(part: AnswerPart, local: LocalVerdict, sources: Sources) -> Verdict | None:
    """The verdict where code can give one. None if the claim needs weighing."""
    if local.status != "open":
        return float(local.status == "close"), local.why
    if not sources.evidence.sentences:
        return 0.0, NOT_SAID
    if part.role == "code" and part.code:
        if not is_english(part.code.comments):
            return 0.0, UNREAD
        names = part.code.unfamiliar(sources.names)
        return (0.0, f'"{names[0]}" is not in the passages') if names else (ADAPTED, "")
    if not is_english(part.text) or not sources.is_english(local.passage):
        return 0.0, UNREAD
    return (0.0, why) if (why := find_absent_value(part.statement, sources.evidence, sources.own)) else None


def _fault(claim: Statement, evidence: EvidenceIndex) -> str | None:
    return find_conflict(claim, evidence) or find_negation(claim, evidence) or find_name(claim, evidence)


def _by_model(claims: Sequence[AnswerPart], sources: Sources, models_dir: Path | None) -> list[Verdict]:
    from quoth.checks.inference import NARROW, TECHNICAL, infer

    if len(claims) > MAX_CLAIMS:
        raise UsageError(f"Too many sentences to check: the limit is {MAX_CLAIMS}. Check the answer in parts.")
    evidence = sources.evidence
    prose = [claim for claim in claims if not sources.is_technical(claim)]
    technical = [claim for claim in claims if sources.is_technical(claim)]
    read = dict(zip(prose, infer(prose, evidence, models_dir), strict=True))
    # A long premise can hide the sentence that matters, so prose that fails is read once more against a short one.
    failed = [claim for claim, signs in read.items() if signs.unsupported("prose") > MAX_DOUBT]
    for claim, signs in zip(failed, infer(failed, evidence, models_dir, NARROW), strict=True):
        read[claim] = signs if signs.unsupported("prose") <= MAX_DOUBT else read[claim]
    read |= zip(technical, infer(technical, evidence, models_dir, TECHNICAL), strict=True)
    return [
        (
            _centred(1 - read[claim].unsupported("technical" if claim in technical else "prose"), 1 - MAX_DOUBT),
            _fault(claim.statement, evidence) or (CONTRADICTED if read[claim].contradicted else NOT_SAID),
        )
        for claim in claims
    ]


def _by_rules(part: AnswerPart, evidence: EvidenceIndex) -> Verdict:
    claim = part.statement
    if not evidence.closest(claim.keys, 1):
        return 0.0, NOT_SAID
    if why := _fault(claim, evidence):
        return 0.0, why
    parts = [claim.keys, *(keys for clause in claim.clauses if len(keys := content(clause)) >= LONG_CLAUSE)]
    share = min(len(keys & evidence.known) / len(keys) for keys in parts)
    return _centred(share, MIN_OVERLAP), NOT_SAID


def _centred(value: float, threshold: float) -> float:
    """Keeps 0 and 1 where they are, and moves the threshold to 0.5."""
    return value * (1 - threshold) / (value * (1 - threshold) + (1 - value) * threshold)
