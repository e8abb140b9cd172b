"""What `eval` and its report say first: how often the reader could read the answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from quoth.core.answer import Outcome
from quoth.evaluate.metrics import ON_SCREEN, OTHER_LANGUAGE, PAGE_SHOWN, SCREEN_CHARS, answer_on_screen
from quoth.evaluate.runner import CaseResult
from quoth.evaluate.tables import percent


@dataclass(frozen=True)
class Headline:
    figure: str
    basis: str
    """What was counted, and what was not."""


def headline(results: Sequence[CaseResult]) -> Headline:
    answerable = sum(result.case.expect == "answer" for result in results)
    if (share := ON_SCREEN.share(results)).total:
        basis = [
            f"In {share.hits:,} of {share.total:,} answerable cases, the evidence is within the reply's first "
            f"{SCREEN_CHARS:,} characters."
        ]
        if rest := answerable - share.total:
            basis.append(f"Not counted, for having no evidence or being {OTHER_LANGUAGE}: {rest:,} more.")
        if written := sum(r.outcome is Outcome.WRITTEN and answer_on_screen(r) is False for r in results):
            basis.append(
                f"The chat model wrote {written:,} of the misses, which may be right in other words. "
                "Pass --no-model to measure without it."
            )
        return Headline(f"{ON_SCREEN.label}: {percent(share.value)}", " ".join(basis))
    step = 'Give answerable cases their "evidence": a few words of the page that hold the answer.'
    if (share := PAGE_SHOWN.share(results)).total:
        return Headline(
            f"{PAGE_SHOWN.label}: {percent(share.value)}",
            f"In {share.hits:,} of {share.total:,} answerable cases, the reply has a passage from a listed page. "
            f"That passage may not hold the answer, so answers on screen can't be measured. {step}",
        )
    return Headline(f"{ON_SCREEN.label}: can't be measured", step if answerable else 'No case has "expect": "answer".')
