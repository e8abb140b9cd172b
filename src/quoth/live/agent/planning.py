"""The model's plan, with every operation in it tied to a real one."""

import asyncio
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import zip_longest
from typing import Literal

from pydantic import BaseModel

from quoth.apis import Operation
from quoth.checks.passes import plain_note
from quoth.live.agent.bench import Bench
from quoth.live.intent import Asked
from quoth.llm import Message, Request, ask_json

MOST_STEPS = 6
MOST_PARTS = 7
MOST_CLAUSES = 4
TITLE_CHARS = 60
DETAILED = 4
SCHEMA_TOKENS = 900
"""Left free for the plan's schema, and for a second try."""
STANDARD = ("headline", "trend", "breakdown", "movers")


class Step(BaseModel):
    do: str
    operation: str = ""
    part: Literal["", "headline", "trend", "breakdown", "movers", "other"] = ""
    title: str = ""


class Planned(BaseModel):
    kind: Literal["data", "briefing", "docs", "change", "unreachable"]
    steps: list[Step] = []


@dataclass(frozen=True)
class Part:
    """A whole answer, or one section of a briefing."""

    task: str
    operations: tuple[Operation, ...]
    title: str = ""
    bound: Operation | None = None
    """The operation that a section must draw on."""


@dataclass(frozen=True)
class Plan:
    kind: str
    parts: list[Part]


def today() -> str:
    return datetime.now(UTC).date().isoformat()


async def make_plan(bench: Bench, asked: Asked) -> Plan:
    """The planner sees the whole catalog if it fits, and else what is nearest to the question and to each clause."""
    clauses = [each for each in re.split(r"[,;:]| and ", bench.turn.question) if each.strip()][:MOST_CLAUSES]
    routes = [asked.route.operations, *([await bench.search(each, 8) for each in clauses] if len(clauses) > 1 else [])]
    nearest = [each for rank in zip_longest(*routes) for each in rank if each]
    rest = [each for each in bench.catalog.operations if each in bench.offered]
    system = bench.prompts("live_plan", today=today())
    room = bench.chat.room(Request(system, [Message("user", bench.question())])) - SCHEMA_TOKENS
    listed = bench.listed([*nearest[:DETAILED], *bench.own, *nearest, *rest], room * 3 // 4, detailed=DETAILED)
    planned = await ask_json(bench.chat, Request(system, [Message("user", f"{listed}\n{bench.question()}")]), Planned)
    helpers = (*bench.own, *asked.route.operations[:8])
    if planned.kind == "briefing" and planned.steps:
        return Plan("briefing", [await _section(bench, step, helpers) for step in _sections(bench, planned.steps)])
    steps = planned.steps[:MOST_STEPS]
    chosen = [found for step in steps if (found := bench.find(step.operation))]
    task = "\n".join(f"{at}. {step.do[:200]} {step.operation[:200]}".strip() for at, step in enumerate(steps, 1))
    return Plan("data" if planned.kind == "briefing" else planned.kind, [Part(task, (*chosen, *helpers))])


def _sections(bench: Bench, steps: list[Step]) -> list[Step]:
    """The four standard parts in their order, then the others. One that is left out is tried with the first's data."""
    given: dict[str, Step] = {step.part: step for step in reversed(steps)}
    standard = [given.get(part) or steps[0].model_copy(update={"part": part}) for part in STANDARD]
    sections = [*standard, *(step for step in steps if step.part not in STANDARD)]
    if len(sections) > MOST_PARTS:
        bench.turn.notices.append(bench.strings("live.parts_cut", count=MOST_PARTS))
    return sections[:MOST_PARTS]


async def _section(bench: Bench, step: Step, helpers: tuple[Operation, ...]) -> Part:
    own = plain_note(step.title, [bench.turn.question]) if len(step.title) <= TITLE_CHARS else ""
    title = bench.strings(f"live.{step.part}") if step.part in STANDARD else own or bench.strings("live.other")
    part = Part(bench.prompts("live_section", title=title, task=step.do[:300]), helpers, title)
    bound = bench.find(step.operation)
    if step.operation and not bound:
        # The planner may not have seen every operation, so a name that it made up is looked for among them all.
        route = await asyncio.to_thread(bench.catalog.route, f"{step.do} {step.operation}", purpose="data")
        bound = route.operations[0] if route.matched and route.operations[0] in bench.offered else None
    return replace(part, operations=(bound, *helpers), bound=bound) if bound else part
