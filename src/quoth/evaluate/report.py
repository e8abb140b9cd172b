"""`eval`'s report: one HTML file with no script, which loads nothing."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby
from string import Template

from quoth.core.answer import Outcome
from quoth.core.resources import DATA, load_toml
from quoth.evaluate.failures import FailedCase, failed_cases
from quoth.evaluate.headline import headline
from quoth.evaluate.metrics import METRICS, PRECISION, RATE
from quoth.evaluate.runner import CaseResult, CaseRunner
from quoth.evaluate.tables import Rows, kind_rows, metric_rows, percent, totals
from quoth.understand.screen import redact

CURVE_STEPS = 200
CURVE_ROWS = 12
LEFT, TOP, WIDTH, HEIGHT = 80, 20, 530, 280
SHOWN_CHARS = 600


@dataclass(frozen=True)
class Point:
    threshold: float
    rate: float
    precision: float


def point(threshold: float, results: Sequence[CaseResult]) -> Point | None:
    rate, precision = RATE.share(results).value, PRECISION.share(results).value
    return None if rate is None or precision is None else Point(threshold, rate, precision)


def curve(runner: CaseRunner, results: Sequence[CaseResult]) -> list[Point]:
    """What each quote threshold would give, from the strictest to the loosest."""
    points: dict[tuple[float, float], Point] = {}
    for quote in sorted({runner.thresholds.quote, *(step / CURVE_STEPS for step in range(CURVE_STEPS + 1))})[::-1]:
        thresholds = runner.at(quote, runner.thresholds.decline)
        if found := point(quote, [runner.replay(result, thresholds) for result in results]):
            points.setdefault((found.rate, found.precision), found)
    return list(points.values())


def render(runner: CaseRunner, results: Sequence[CaseResult], source: str, notes: Sequence[str]) -> str:
    lead, wording = headline(results), load_toml("evaluate/wording.toml")
    meanings = {metric.label: wording["figures"][name] for name, metric in METRICS.items()}
    return Template((DATA / "evaluate/report.html").read_text(encoding="utf-8")).substitute(
        about=escape(f"{len(results):,} cases from {source}, on {runner.settings.index} ({runner.profile})."),
        headline=escape(lead.figure),
        basis=escape(lead.basis),
        notes="".join(f'<p class="note">{escape(note)}</p>' for note in notes),
        figures=_table(metric_rows(results), meanings),
        totals=escape(totals(results, runner.thresholds)),
        curve=_chart(curve(runner, results), point(runner.thresholds.quote, results)),
        kinds=_table(kind_rows(results)),
        misses=_failures(failed_cases(results), wording["faults"]) or "<p>None.</p>",
        terms="".join(f"<dt>{term}</dt><dd>{_with_code(text)}</dd>" for term, text in wording["terms"].items()),
    )


def _with_code(text: str) -> str:
    return re.sub("`(.*?)`", r"<code>\1</code>", escape(text))


def _table(rows: Rows, meanings: Mapping[str, str] | None = None) -> str:
    """Each cell carries its column's name, which a narrow screen shows in place of the header."""

    def line(name: str, *cells: str) -> str:
        meaning = f"<small>{escape(meanings[name])}</small>" if meanings else ""
        named = (
            f'<td data-name="{column}">{escape(cell)}</td>' for column, cell in zip(rows[0][1:], cells, strict=True)
        )
        return f'<tr><th scope="row">{escape(name)}{meaning}</th>{"".join(named)}</tr>'

    head = "".join(f'<th scope="col">{column}</th>' for column in rows[0])
    return f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(line(*row) for row in rows[1:])}</tbody></table>"


def _curve_rows(points: Sequence[Point], now: Point | None) -> Rows:
    listed = {each.threshold: each for each in points[:: math.ceil(len(points) / CURVE_ROWS)]}
    listed |= {now.threshold: now} if now else {}
    return [
        ["For a quote", "Quote rate", "Precision"],
        *(
            [f"Threshold {at:g}{' (in use)' if each is now else ''}", percent(each.rate), percent(each.precision)]
            for at, each in sorted(listed.items(), reverse=True)
        ),
    ]


def _chart(points: Sequence[Point], now: Point | None) -> str:
    if not points:
        return "<p>There is no curve: it needs answerable cases that list their pages, and some quotes.</p>"
    floor = min(5, math.floor(10 * min(each.precision for each in points)))

    def x(rate: float) -> str:
        return f"{LEFT + rate * WIDTH:.1f}"

    def y(precision: float) -> str:
        return f"{TOP + (1 - precision) / (1 - floor / 10) * HEIGHT:.1f}"

    def dot(each: Point, radius: float, style: str) -> str:
        label = f"Threshold {each.threshold:g}: {each.rate:.1%} at {each.precision:.1%}"
        place = f'cx="{x(each.rate)}" cy="{y(each.precision)}"'
        return f'<circle class="{style}" {place} r="{radius}"><title>{label}</title></circle>'

    parts = []
    for tenth in range(floor, 11):
        parts.append(f'<path class="grid" d="M{LEFT} {y(tenth / 10)}h{WIDTH}"/>')
        parts.append(f'<text class="end" x="{LEFT - 8}" y="{y(tenth / 10)}" dy="4">{tenth * 10}%</text>')
    parts += (f'<text x="{x(fifth / 5)}" y="{TOP + HEIGHT + 36}">{fifth * 20}%</text>' for fifth in range(6))
    parts.append(f'<polyline points="{" ".join(f"{x(each.rate)},{y(each.precision)}" for each in points)}"/>')
    parts += (dot(each, 2.5, "step") for each in points)
    parts += [dot(now, 6, "now")] if now else []
    return (
        "<p>A lower threshold quotes more, and is wrong more often. Each dot is a threshold, with its quote rate "
        "across and its precision upwards. The ring is the one in use.</p>"
        f'<svg viewBox="0 0 650 350" role="img" aria-label="Precision against quote rate">{"".join(parts)}</svg>'
        f"<details><summary>The curve as a table</summary>{_table(_curve_rows(points, now))}</details><p>"
        "A threshold picked from this curve will do worse on new questions: <code>quoth calibrate</code> allows "
        "for that.</p>"
    )


def _failures(found: Sequence[FailedCase], meanings: Mapping[str, str]) -> str:
    groups = ((fault, list(group)) for fault, group in groupby(found, key=lambda failed: failed.fault))
    return "".join(
        f"<h3>{fault} ({len(group)})</h3><p>{escape(meanings[fault])}</p>{''.join(map(_failure, group))}"
        for fault, group in groups
    )


def _excerpt(text: str) -> str:
    clean = redact(text)
    return escape(f"{clean[:SHOWN_CHARS]}…" if len(clean) > SHOWN_CHARS else clean)


def _failure(failed: FailedCase) -> str:
    case, answer, verdict = failed.result.case, failed.result.answer, failed.result.verdict
    signals = verdict.evidence.signals if verdict else {}
    facts: dict[str, Sequence[str]] = {
        "Earlier": [f"{message.role}: {message.content}" for message in case.history],
        "Scope": case.scope,
        "Expected": [case.expect, *(case.sections or case.pages)],
        "Evidence": case.evidence,
        "Written": [answer.text] if answer.outcome is Outcome.WRITTEN else [],
        "Quoted": [source.quote for source in answer.sources if source.quote],
        "Retrieved": [f"{hit.page} › {hit.heading or hit.title} ({hit.score:g})" for hit in answer.retrieved],
        "Signals": [f"{name} {value:.3g}" for name, value in signals.items()],
    }
    listed = "".join(
        f"<dt>{name}</dt>" + "".join(f'<dd class="{name.lower()}">{_excerpt(value)}</dd>' for value in values)
        for name, values in facts.items()
        if values
    )
    tag = escape(" · ".join(filter(None, (case.name, case.kind))))
    return (
        f"<article><h4><bdi>{_excerpt(case.question)}</bdi> <small>{tag}</small></h4>"
        f"<p>{escape(failed.why)}</p><details><summary>Details</summary><dl>{listed}</dl></details></article>"
    )
