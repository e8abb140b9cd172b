"""Tries the owner's judge on claims whose truth is known."""

import asyncio
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass

from quoth.checks.claim_judge import ClaimJudge
from quoth.config import Settings
from quoth.core.prompts import Prompts
from quoth.core.resources import DATA
from quoth.core.strings import Strings
from quoth.evaluate.diagnostics.project import Diagnostic, Level, Project
from quoth.export.build import POINTER
from quoth.models.chat import Chat, ModelError, connect

MOST_REFUSED = 1
"""The true claims that a fit judge may refuse. It may pass no false one."""


@dataclass(frozen=True)
class Trial:
    twins: int
    missed: list[str]
    """The fault of each false claim that passed."""
    refused: int


async def run_trial(chat: Chat, settings: Settings) -> Trial:
    """Makes two calls. Each mixes true and false claims, and neither has both of a pair."""
    data = tomllib.loads((DATA / "judge_trial.toml").read_text(encoding="utf-8"))
    twins, missed, refused = data["twins"], [], 0
    judge = ClaimJudge(chat, Prompts(settings.writing.prompts_dir), Strings(settings.strings))
    for call in range(2):
        truths = [place % 2 == call for place in range(len(twins))]
        claims = [twin["true" if truth else "false"] for twin, truth in zip(twins, truths, strict=True)]
        faults = await judge.faults(claims, data["passages"], data["question"], "\n\n".join(claims))
        for twin, truth, fault in zip(twins, truths, faults, strict=True):
            if truth and fault:
                refused += 1
            elif not (truth or fault):
                missed.append(twin["fault"])
    return Trial(len(twins), missed, refused)


def check_judge(project: Project) -> Iterator[Diagnostic]:
    """Says whether the judge is fit. The fallback model is left out, so that it can't answer in its place."""
    settings = project.settings
    if not (chat := connect(settings.model_copy(update={"model_fallback": None, "model_retries": 0}))):
        if settings.model_judge:
            yield Level.WARNING, "model_judge has nothing to judge. Set model too."
        return
    if project.site and any(path.with_name("quoth.js").exists() for path in project.site.rglob(POINTER)):
        yield Level.SKIPPED, "A static site has no judge. To try a server's, run doctor without --site."
        return
    if not settings.writing.faithfulness:
        yield Level.WARNING, "The judge is off, so a weaker check decides. Set writing.faithfulness = true."
        return
    name, advice = settings.model_judge or settings.model, "Name a stronger model as model_judge."
    try:
        trial = asyncio.run(run_trial(chat, settings))
    except ModelError as error:
        yield Level.FAULT, f"{name} could not judge, so most written answers would be withdrawn: {error}"
        return
    caught, kept = trial.twins - len(trial.missed), trial.twins - trial.refused
    tally = f"it caught {caught} of {trial.twins} false claims, and backed {kept} of {trial.twins} true ones"
    if trial.missed:
        yield Level.FAULT, f"{name} is not fit to judge: {tally}. It passed {', '.join(trial.missed)}. {advice}"
    elif trial.refused > MOST_REFUSED:
        yield Level.FAULT, f"{name} is not fit to judge: {tally}. {advice}"
    else:
        yield Level.OK, f"{name} is fit to judge: {tally}."
