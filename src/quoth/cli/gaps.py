"""`quoth gaps` and `quoth cases`, which read the server's log."""

import json
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from quoth.cli.options import ConfigOption, IndexOption, JsonOption, QuestionsOption
from quoth.cli.terminal import notice, printable
from quoth.config import Settings, load_settings
from quoth.core.errors import QuothError, UsageError

if TYPE_CHECKING:
    from quoth.server.gaps import Gap
    from quoth.store.database import Database

WORDINGS_SHOWN = 3
CAUSES = {
    "missing": "the docs seem to lack this",
    "unsure": "the docs seem to have it, and Quoth wasn't sure",
    "unhelpful": "the answer didn't help",
}


def run_gaps(
    index: IndexOption = None,
    days: Annotated[int, Option(min=1, max=36500, help="How far back to look.")] = 30,
    limit: Annotated[int, Option(min=1, help="The most gaps that are printed. CSV and JSON have all.")] = 20,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write CSV for a spreadsheet; - prints it.")] = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """List what readers asked and the docs didn't answer, most asked first."""
    from quoth.assistant import Assistant
    from quoth.search.location import open_index
    from quoth.server.gaps import REPORT_SECONDS, find_gaps
    from quoth.server.gaps_csv import as_csv
    from quoth.server.recheck import Rechecker
    from quoth.store import labels, tables

    if csv and as_json:
        raise UsageError("--csv and --json are two forms of one list. Choose one.")
    settings = load_settings(config, index=index)
    with closing(_log(settings)) as database:
        opened = open_index(settings.index)
        rechecker = Rechecker(Assistant(opened, settings))
        rechecker.apply(*database.run(labels.labels_and_known, REPORT_SECONDS))
        found = find_gaps(database, opened, settings, tables.now() - days * tables.DAY, rechecker)
    if as_json:
        lists = {"gaps": found.gaps, "settled": found.settled}
        print(json.dumps({name: list(map(_fields, gaps)) for name, gaps in lists.items()} | {"notices": found.notices}))
    elif csv == Path("-"):
        print(as_csv(found.gaps), end="")
    elif csv:
        csv.write_bytes(as_csv(found.gaps).encode())
        notice(f"Wrote {csv}. Gaps: {len(found.gaps):,}.")
    else:
        for gap in found.gaps[:limit]:
            print("\n".join(printable(line) for line in _lines(gap)))
        if not found.gaps:
            notice(f"No gap is open from the last {days:,} days.")
        if rest := len(found.gaps[limit:]):
            notice(f"{rest:,} more. Raise --limit to see them.")
        for gap in [gap for gap in found.settled if gap.state == "closed"][:limit]:
            notice(f"Closed by {(gap.closest or {}).get('page')}: {' '.join(gap.question.split())}")
    notice(*found.notices)


def run_cases(
    file: Annotated[Path | None, Argument(help="By default quoth.cases.jsonl, beside quoth.toml.")] = None,
    mends: Annotated[bool, Option("--mends", help="Also write the dashboard's mends to the questions file.")] = False,
    questions: QuestionsOption = None,
    index: IndexOption = None,
    config: ConfigOption = None,
) -> None:
    """Bring your cases up to date with the dashboard's labels, for calibrate and eval."""
    from quoth.evaluate.cases import default_file
    from quoth.server.gaps import REPORT_SECONDS
    from quoth.store.cases import exported_ids, labelled, merge_into, removed_labels

    if (questions or index) and not mends:
        raise UsageError("--questions and --index are for the mends. Add --mends.")
    settings = load_settings(config, index=index, questions=questions)
    path = file or default_file(settings)
    exported = exported_ids(path)
    with closing(_log(settings)) as database:
        cases, gone = database.run(lambda log: (labelled(log), removed_labels(log, exported)), REPORT_SECONDS)
        if mends:
            _write_mends(database, settings)
    if not (cases or gone):
        notice("No turn is labelled yet. Label some in the dashboard, at /admin.")
        return
    added, changed, removed = merge_into(path, cases, gone)
    counts = f"{added:,} added, {changed:,} changed, {removed:,} removed"
    notice(f"{path}: {counts}. Next, run `quoth calibrate` or `quoth eval`.")


def _write_mends(database: "Database", settings: Settings) -> None:
    from quoth.rehearse.docs import Docs
    from quoth.rehearse.ledger import QuestionsLedger, locked
    from quoth.search.location import open_index
    from quoth.search.questions import LONGEST_QUESTION, questions_path
    from quoth.server.gaps import REPORT_SECONDS
    from quoth.server.mending import SectionFinder
    from quoth.store.labels import labels_and_known

    labels, known = database.run(labels_and_known, REPORT_SECONDS)
    finder, mends = SectionFinder(open_index(settings.index)), {}
    for wording, label in labels.items():
        question, sections = " ".join(label["question"].split()), finder.first_of_each_edition(label)
        if sections and len(question) <= LONGEST_QUESTION:
            mends[question] = sections
        elif label["sections"]:
            known.discard(wording)
            why = f"it is over {LONGEST_QUESTION} characters" if sections else "its section has changed or gone"
            notice(f'Not written, as {why}: "{question[:80]}"')
    with locked(settings):
        ledger = QuestionsLedger(questions_path(settings), Docs(settings, settings.index, [finder.index]))
        added, removed = ledger.record_mends(mends, known)
    step = " Read them, commit the file and run `quoth index`." if added or removed else ""
    notice(f"Questions in {ledger.path}: {added:,} added, {removed:,} removed.{step}")


def _log(settings: Settings) -> "Database":
    from quoth.store.database import Database

    database = Database(settings.database)
    if not database.exists:
        raise QuothError(f"There is no log at {database.name}. Run this where `quoth serve` runs, or set `database`.")
    return database


def _fields(gap: "Gap") -> dict[str, object]:
    return {key: value for key, value in vars(gap).items() if key != "wordings"}


def _lines(gap: "Gap") -> Iterator[str]:
    facts = [CAUSES[gap.cause], f"{gap.declined:,} declined", f"{gap.unhelpful:,} thumbed down"]
    yield f"{gap.count:>5,}  {' '.join(gap.question.split())}"
    yield f"{'':7}{'; '.join(facts)}" + (f"; closest page: {gap.closest['page']}" if gap.closest else "")
    for label, texts in (("also", gap.other_wordings), ("comment", gap.comments)):
        yield from (f"{'':7}{label}: {' '.join(text.split())}" for text in texts[:WORDINGS_SHOWN])
