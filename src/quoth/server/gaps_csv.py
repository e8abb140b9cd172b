"""The gaps for a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime, tzinfo

from quoth.server.gaps import Gap

COLUMNS = ("count", "question", "declined", "unhelpful", "last_asked", "closest_page", "other_wordings", "comments")


def as_csv(gaps: Sequence[Gap], zone: tzinfo | None = None) -> str:
    """The gaps as CSV, with the byte order mark by which Excel knows UTF-8. With no `zone`, dates are the machine's."""
    text = io.StringIO()
    rows = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    rows.writerow([*COLUMNS, "cause", "time_zone"])
    for gap in gaps:
        asked = datetime.fromtimestamp(gap.last_asked // 1000, UTC).astimezone(zone)
        texts = [gap.closest["page"] if gap.closest else "", " | ".join(gap.other_wordings), " | ".join(gap.comments)]
        counts = [gap.count, _without_formula(gap.question), gap.declined, gap.unhelpful]
        day, offset = asked.date().isoformat(), asked.isoformat()[len("2000-01-01T00:00:00") :]
        rows.writerow([*counts, day, *map(_without_formula, texts), gap.cause, f"UTC{offset}"])
    return f"\ufeff{text.getvalue()}"


def _without_formula(text: str) -> str:
    """Defuses a formula at the cell's start or after a semicolon, where some spreadsheets split despite quotes."""
    visible = "".join(" " if unicodedata.category(letter) == "Cc" else letter for letter in text)
    return re.sub(r"""(^|;)(?=[\s"\u200b\ufeff]*[-=+@－＝＋＠])""", r"\1'", visible)[:32_000]
