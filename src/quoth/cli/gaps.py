"""`quoth gaps` and `quoth cases`, which read the server's log."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from quoth.cli.options import ConfigOption, IndexOption, JsonOption
from quoth.cli.terminal import notice, printable
from quoth.config import Settings, load_settings
from quoth.core.errors import QuothError, UsageError

if TYPE_CHECKING:
    from quoth.server.gaps import Gap
    from quoth.store.database import Database

WORDINGS_SHOWN = 3


def run_gaps(
    index: IndexOption = None,
    days: Annotated[int, Option(min=1, max=36500, help="How far back to look.")] = 30,
    limit: Annotated[int, Option(min=1, help="The most gaps that are printed. CSV and JSON have all.")] = 20,
    csv: Annotated[Path | None, Option(metavar="FILE", help="Write CSV for a spreadsheet; - prints it.")] = None,
    as_json: JsonOption = False,
    config: ConfigOption = None,
) -> None:
    """List what readers asked and the docs didn't answer, most asked first."""
    from quoth.search.location import open_index
    from quoth.server.gaps import as_csv, find_gaps
    from quoth.store import tables

    if csv and as_json:
        raise UsageError("--csv and --json are two forms of one list. Choose one.")
    settings = load_settings(config, index=index)
    with closing(_log(settings)) as database:
        found = find_gaps(database, open_index(settings.index), settings, tables.now() - days * tables.DAY)
    if as_json:
        print(json.dumps({"gaps": [_without_turn(gap) for gap in found.gaps], "notices": found.notices}))
    elif csv == Path("-"):
        print(as_csv(found.gaps), end="")
    elif csv:
        csv.write_bytes(as_csv(found.gaps).encode())
        notice(f"Wrote {csv}. Gaps: {len(found.gaps):,}.")
    else:
        for gap in found.gaps[:limit]:
            print("\n".join(printable(line) for line in _lines(gap)))
        if not found.gaps:
            notice(f"No question was declined or thumbed down in the last {days:,} days.")
        if rest := len(found.gaps[limit:]):
            notice(f"{rest:,} more. Raise --limit to see them.")
    notice(*found.notices)


def run_cases(
    file: Annotated[Path | None, Argument(help="By default quoth.cases.jsonl, beside quoth.toml.")] = None,
    config: ConfigOption = None,
) -> None:
    """Bring your cases up to date with the dashboard's labels, for calibrate and eval."""
    from quoth.evaluate.cases import default_file
    from quoth.server.gaps import REPORT_SECONDS
    from quoth.store.cases import exported_ids, labelled, merge_into, removed_labels

    settings = load_settings(config)
    path = file or default_file(settings)
    exported = exported_ids(path)
    with closing(_log(settings)) as database:
        cases, gone = database.run(lambda log: (labelled(log), removed_labels(log, exported)), REPORT_SECONDS)
    if not (cases or gone):
        notice("No turn is labelled yet. Label some in the dashboard, at /admin.")
        return
    added, changed, removed = merge_into(path, cases, gone)
    counts = f"{added:,} added, {changed:,} changed, {removed:,} removed"
    notice(f"{path}: {counts}. Next, run `quoth calibrate` or `quoth eval`.")


def _log(settings: Settings) -> "Database":
    from quoth.store.database import Database

    database = Database(settings.database)
    if not database.exists:
        raise QuothError(f"There is no log at {database.name}. Run this where `quoth serve` runs, or set `database`.")
    return database


def _without_turn(gap: "Gap") -> dict[str, object]:
    return {key: value for key, value in asdict(gap).items() if key != "turn"}


def _lines(gap: "Gap") -> Iterator[str]:
    facts = [f"{gap.declined:,} declined", f"{gap.unhelpful:,} thumbed down"]
    yield f"{gap.count:>5,}  {' '.join(gap.question.split())}"
    yield f"{'':7}{', '.join(facts)}" + (f"; closest page: {gap.closest['page']}" if gap.closest else "")
    for label, texts in (("also", gap.other_wordings), ("comment", gap.comments)):
        yield from (f"{'':7}{label}: {' '.join(text.split())}" for text in texts[:WORDINGS_SHOWN])
