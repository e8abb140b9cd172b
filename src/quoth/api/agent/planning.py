"""The model's plan, with every operation in it tied to a real one."""

import asyncio
import re
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal

from pydantic import BaseModel

from quoth.api.agent.context import AgentContext
from quoth.api.dispatch import ApiQuestion
from quoth.checks.judges import plain_note
from quoth.models.chat import Message, Request, ask_json
from quoth.models.chat.client import today
from quoth.sources.api import Operation

MOST_STEPS = 6
MOST_PARTS = 7
MOST_CLAUSES = 4
TITLE_CHARS = 60
DETAILED = 4
SCHEMA_TOKENS = 900
"""Left free for the plan's schema, and for a second try."""
STANDARD = ("headline", "trend", "breakdown", "movers")


class PlanStep(BaseModel):
    do: str
    operation: str = ""
    part: Literal["", "headline", "trend", "breakdown", "movers", "other"] = ""
    title: str = ""


class Plan(BaseModel):
    kind: Literal["data", "briefing", "docs", "change", "unreachable"]
    steps: list[PlanStep] = []


@dataclass(frozen=True)
class Part:
    """A whole answer, or one section of a briefing."""

    task: str
    operations: tuple[Operation, ...]
    title: str = ""
    bound: Operation | None = None
    """The operation that a section must draw on."""


async def make_plan(context: AgentContext, asked: ApiQuestion) -> tuple[str, list[Part]]:
    """The plan's kind and parts. The model sees all of the catalog that fits, nearest to the question first."""
    clauses = [each for each in re.split(r"[,;:]| and ", context.turn.question) if each.strip()][:MOST_CLAUSES]
    routes = [
        asked.route.operations,
        *([await context.search(each, 8) for each in clauses] if len(clauses) > 1 else []),
    ]
    nearest = [each for rank in zip_longest(*routes) for each in rank if each]
    rest = [each for each in context.catalog.operations if each in context.offered]
    system = context.prompts("live_plan", today=today())
    room = context.chat.room(Request(system, [Message("user", context.question())])) - SCHEMA_TOKENS
    ordered = [*nearest[:DETAILED], *context.whoami_reads, *nearest, *rest]
    listed = context.listed(ordered, room * 3 // 4, detailed=DETAILED)
    plan = await ask_json(context.chat, Request(system, [Message("user", f"{listed}\n{context.question()}")]), Plan)
    helpers = (*context.whoami_reads, *asked.route.operations[:8])
    if plan.kind == "briefing" and plan.steps:
        return "briefing", [await _section(context, step, helpers) for step in _sections(context, plan.steps)]
    steps = plan.steps[:MOST_STEPS]
    chosen = [found for step in steps if (found := context.find(step.operation))]
    task = "\n".join(f"{at}. {step.do[:200]} {step.operation[:200]}".strip() for at, step in enumerate(steps, 1))
    return plan.kind, [Part(task, (*chosen, *helpers))]


def _sections(context: AgentContext, steps: list[PlanStep]) -> list[PlanStep]:
    """The four standard parts in their order, then the others. One that is left out is tried with the first's data."""
    given: dict[str, PlanStep] = {step.part: step for step in reversed(steps)}
    standard = [given.get(part) or steps[0].model_copy(update={"part": part}) for part in STANDARD]
    sections = [*standard, *(step for step in steps if step.part not in STANDARD)]
    if len(sections) > MOST_PARTS:
        context.turn.report.notice(context.strings("live.parts_cut", count=MOST_PARTS))
    return sections[:MOST_PARTS]


async def _section(context: AgentContext, step: PlanStep, helpers: tuple[Operation, ...]) -> Part:
    own = plain_note(step.title, [context.turn.question]) if len(step.title) <= TITLE_CHARS else ""
    title = context.strings(f"live.{step.part}") if step.part in STANDARD else own or context.strings("live.other")
    part = Part(context.prompts("live_section", title=title, task=step.do[:300]), helpers, title)
    bound = context.find(step.operation)
    if step.operation and not bound:
        # The planner may not have seen every operation, so a name that it made up is looked for among them all.
        route = await asyncio.to_thread(context.catalog.route, f"{step.do} {step.operation}", purpose="data")
        bound = route.operations[0] if route.matched and route.operations[0] in context.offered else None
    return replace(part, operations=(bound, *helpers), bound=bound) if bound else part
