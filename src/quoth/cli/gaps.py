"""`quoth gaps`."""

import json
from collections.abc import Iterator
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from quoth.cli.options import ConfigOption, IndexOption, JsonOption
from quoth.cli.terminal import notice, printable
from quoth.config import load_settings
from quoth.errors import QuothError, UsageError

if TYPE_CHECKING:
    from quoth.server.gaps import Gap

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
    from quoth.index.location import open_index
    from quoth.server.gaps import as_csv, find_gaps
    from quoth.store import tables
    from quoth.store.database import Database

    if csv and as_json:
        raise UsageError("--csv and --json are two forms of one list. Choose one.")
    settings = load_settings(config, index=index)
    with closing(Database(settings.database)) as database:
        if not database.exists:
            raise QuothError(f"There is no log at {database.name}. Run this where `quoth serve` runs, or set `database`.")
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
    for line in found.notices:
        notice(line)


def _without_turn(gap: "Gap") -> dict[str, object]:
    return {key: value for key, value in asdict(gap).items() if key != "turn"}


def _lines(gap: "Gap") -> Iterator[str]:
    facts = [f"{gap.declined:,} declined", f"{gap.unhelpful:,} thumbed down"]
    yield f"{gap.count:>5,}  {' '.join(gap.question.split())}"
    yield f"{'':7}{', '.join(facts)}" + (f"; closest page: {gap.closest['page']}" if gap.closest else "")
    for label, texts in (("also", gap.other_wordings), ("comment", gap.comments)):
        yield from (f"{'':7}{label}: {' '.join(text.split())}" for text in texts[:WORDINGS_SHOWN])
