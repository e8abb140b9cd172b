"""Rehearsing with no chat model: prints a batch for a coding agent, and takes its questions back."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from pydantic import ValidationError

from quoth.rehearse.edits import SectionQuestions
from quoth.rehearse.ledger import QuestionsLedger
from quoth.rehearse.tasks import Task, instruction, rules, section_id
from quoth.search.questions import line_fault, numbered_lines

BATCH_CHARS = 19_000
"""The terminals of coding agents cut longer output."""
BATCH_SECTIONS = 30


@dataclass
class Receipt:
    saved: int = 0
    repeated: int = 0
    """The lines about sections that were rehearsed already."""
    faults: list[str] = field(default_factory=list)


def next_batch(tasks: Sequence[Task], left: int, file: Path, command: str, listing: str) -> str:
    """The instructions, with as many of the tasks as fit. `command` hands them back, and `listing` prints the docs."""
    batches = (_batch(tasks[:count], left, file, command, listing) for count in range(1, BATCH_SECTIONS + 1))
    fitting = next(batches)
    for batch in batches:
        if len(batch) > BATCH_CHARS:
            break
        fitting = batch
    return fitting


def _batch(tasks: Sequence[Task], left: int, file: Path, command: str, listing: str) -> str:
    plain = {"id": "the passage's id", "questions": ["…?", "…?", "…?", "…"]}
    with_extras = plain | {"id": "the id of one marked extras", "held_out": ["…?"], "unanswered": ["…?"]}
    has_extras = any(task.extras for task in tasks)
    examples = [plain, with_extras] if has_extras else [plain]
    return Template(instruction("batch")).substitute(
        count=len(tasks),
        left=f"{left:,}",
        batches=math.ceil(left / len(tasks)),
        rules=rules(tasks),
        example="\n".join(f"   {json.dumps(example, ensure_ascii=False)}" for example in examples),
        search=f" {instruction('search')}\n   {listing}" if has_extras else "",
        sections="\n\n".join(task.shown() for task in tasks),
        file=file,
        command=command,
    )


def take_back(file: Path, tasks: Sequence[Task], ledger: QuestionsLedger) -> Receipt:
    """Saves every good line of the file, and names the others."""
    waiting, known = {task.id: task for task in tasks}, set(map(section_id, ledger.docs.sections))
    receipt, drafts = Receipt(), dict[str, SectionQuestions]()
    for number, text in numbered_lines(file):
        try:
            draft = SectionQuestions.model_validate_json(text)
        except ValidationError as error:
            receipt.faults.append(f"Line {number} {line_fault(error)}.")
            continue
        if strange := sorted(json.loads(text).keys() - SectionQuestions.model_fields.keys()):
            receipt.faults.append(
                f'Line {number} has the key "{strange[0]}". Use {", ".join(SectionQuestions.model_fields)}.'
            )
        elif draft.id in drafts:
            receipt.faults.append(f"Line {number} repeats the id {draft.id}. Only its first line was saved.")
        elif draft.id in waiting:
            drafts[draft.id] = waiting[draft.id].trimmed(draft)
        elif draft.id in known:
            receipt.repeated += 1
        else:
            receipt.faults.append(f"Line {number} has the id {draft.id[:40]}: it is mistyped, or its section changed.")
    ledger.record({waiting[key].number: (draft, waiting[key].languages) for key, draft in drafts.items()})
    receipt.saved = len(drafts)
    return receipt
