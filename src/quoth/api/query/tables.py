"""Results as tables under their requests, and operations as links. Code writes all of it."""

from collections.abc import Collection, Sequence
from typing import Any

from quoth.answers.citing import source
from quoth.answers.templates import make_answer, said
from quoth.api.catalog import Catalog, Route
from quoth.api.client.result import CallResult
from quoth.api.query.model import QueryResult
from quoth.api.query.rows import Row, as_row, as_text, best_fields, field_names, rows_of, stems
from quoth.api.query.wording import word_result
from quoth.core.answer import Answer, Citation, Outcome
from quoth.core.strings import Strings
from quoth.markup.commonmark import code, pipe_table
from quoth.markup.html import escape, link, to_html
from quoth.markup.rebuild import strip_links
from quoth.sources.api import Operation
from quoth.understand.turn import TurnReport

COLUMNS = 6
RECORD_FIELDS = 14
CELL_CHARS = 120
TEXT_CHARS = 4000
CLOSEST = 3
LEAD = 2.0
"""How many times likelier than the next an operation must be to count as the one that is meant."""


def _shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"


def _rounded(figure: Any) -> Any:
    return round(figure, 2 if abs(figure) >= 1 else 6) if isinstance(figure, float) else figure


def cell(value: Any) -> str:
    return escape(_shortened(as_text(value).encode(errors="replace").decode(), CELL_CHARS))


class ResultRenderer:
    """Writes one turn's results and operations as Markdown. What it leaves out is named in the `report`."""

    def __init__(self, catalog: Catalog, strings: Strings, most_rows: int, report: TurnReport) -> None:
        self._catalog, self._strings, self.most_rows, self._report = catalog, strings, most_rows, report

    def answer(self, result: CallResult, asked: Collection[str] = (), notes: Sequence[str] = ()) -> Answer:
        text = "\n\n".join([self.result(result, asked), *(f"*{escape(note)}*" for note in notes if result.ok)])
        if not result.ok:
            outcome = Outcome.POINTED if result.url else Outcome.DECLINED
            return make_answer(outcome, text, result.reason, sources=[self.source(result)])
        return make_answer(Outcome.FETCHED, text, sources=[self.source(result)], partial=not result.complete)

    def query_answer(
        self, result: QueryResult, asked: Collection[str] = (), notes: Sequence[str] = (), lead: str = ""
    ) -> Answer:
        """A query's result as an answer. `asked` are the stems of the question, whose fields are shown first."""
        if not result.ok:
            return self.answer(result.calls[-1])
        text = "\n\n".join([self.query_result(result, asked, lead), *(f"*{escape(note)}*" for note in notes)])
        sources = list(map(self.source, result.calls))
        return make_answer(Outcome.FETCHED, text, sources=sources, partial=not result.is_known or bool(result.defaults))

    def query_result(self, result: QueryResult, asked: Collection[str] = (), lead: str = "") -> str:
        """A query's result as Markdown: its sentence with any `lead` after it, its table, then its requests."""
        parts = [escape(f"{word_result(result, self._strings)} {lead}".strip()), *self._query_table(result, asked)]
        requests = ", ".join(code(call.request) for call in result.calls)
        return strip_links("\n\n".join(filter(None, [*parts, requests])))

    def _query_table(self, result: QueryResult, asked: Collection[str]) -> list[str]:
        query = result.query
        named = query.named_fields
        if result.is_record:
            return self._body(result.calls[0], {*asked, *stems(" ".join(named))}, *result.rows[:1])
        if not (rows := result.groups if query.group_by else result.rows):
            return []
        if query.group_by:
            fields = list(rows[0])
            rows = [row | {fields[-1]: _rounded(row[fields[-1]])} for row in rows]
        else:
            best, known = self._fields(rows[: self.most_rows], asked, COLUMNS), field_names(rows)
            used = list(dict.fromkeys([*best[:2], *(name for name in named if name in known)]))
            fields = list(dict.fromkeys([*used, *best]))[: max(COLUMNS, len(used))]
        shown = min(len(rows), self.most_rows)
        is_cut = shown < (len(rows) if query.group_by or query.order or query.aggregate else result.count or len(rows))
        return [
            self.table(rows, fields=fields),
            escape(self._strings("live.first_rows", count=shown)) if is_cut else "",
        ]

    def result(self, result: CallResult, asked: Collection[str] = ()) -> str:
        return strip_links("\n\n".join(filter(None, [code(result.request), *self._body(result, asked)])))

    def _body(self, result: CallResult, asked: Collection[str], row: Row | None = None) -> list[str]:
        if not result.ok:
            return [escape(self._strings("live.failed", why=result.message))]
        if result.rows is not None:
            return [escape(self._extent(result)), self.table(list(map(as_row, result.rows[: self.most_rows])), asked)]
        if result.data in (None, "", {}):
            return [escape(self._strings("live.no_content", status=result.status))]
        if not isinstance(result.data, dict):
            return ["\n".join(f"    {line}" for line in _shortened(as_text(result.data), TEXT_CHARS).splitlines())]
        row = row or rows_of(result)[0]
        header = [escape(self._strings("live.field")), escape(self._strings("live.value"))]
        fields = self._fields([row], asked, RECORD_FIELDS)
        return [pipe_table([header, *([cell(name), cell(row[name])] for name in fields)]), escape(result.message)]

    def _extent(self, result: CallResult) -> str:
        count = len(result.rows or ())
        if result.complete:
            parts = [self._strings({0: "live.no_rows", 1: "live.one_row"}.get(count, "live.rows"), count=count)]
        else:
            parts = [] if result.total is None else [self._strings("live.rows_of", total=result.total)]
            parts += [result.message] if result.reason != "enough" or not parts else []
        if count > self.most_rows or (result.reason == "enough" and result.total is not None):
            parts.append(self._strings("live.first_rows", count=min(count, self.most_rows)))
        return " ".join(parts)

    def table(self, rows: Sequence[Row], asked: Collection[str] = (), fields: Sequence[str] = ()) -> str:
        rows = rows[: self.most_rows]
        fields = fields or self._fields(rows, asked, COLUMNS)
        return pipe_table([list(map(cell, fields)), *([cell(row.get(name)) for name in fields] for row in rows)])

    def _fields(self, rows: Sequence[Row], asked: Collection[str], most: int) -> list[str]:
        fields = best_fields(rows, asked)
        if (shown := min(most, len(fields))) < (count := len(field_names(rows))):
            self._report.notice(self._strings("live.columns_cut", shown=shown, count=count))
        return fields[:most]

    def source(self, result: CallResult) -> Citation:
        section = self._catalog.section(result.operation)
        request = result.request
        return Citation(section.page, section.url, section.title, request, request, to_html(code(request)))

    def named(self, operation: Operation) -> str:
        section = self._catalog.section(operation)
        title = link(section.title, section.url)
        return title if section.title == section.heading else f"{title} ({code(section.heading)})"

    def closest(self, lead: str, operations: Sequence[Operation], reason: str) -> Answer:
        operations = operations[:CLOSEST]
        text = "\n".join([escape(self._strings(lead)), "", *(f"- {self.named(each)}" for each in operations)])
        sources = [source(self._catalog.section(each)) for each in operations]
        return make_answer(Outcome.DECLINED, text.strip(), reason, sources=sources)

    def change(self, route: Route) -> Answer:
        """Declines a change and names its operation, whose docs are shown if there is no reference to link to."""
        if not route.operations:
            return said(Outcome.DECLINED, self._strings("live.change"), "change")
        if not route.matched or route.scores[0] < LEAD * max(route.scores[1:], default=0):
            return self.closest("live.change_closest", route.operations, "change")
        operation = route.operations[0]
        section = self._catalog.section(operation)
        text = self._strings("live.change_with", operation=self.named(operation))
        if section.url:
            return make_answer(Outcome.DECLINED, text, "change", sources=[source(section)])
        quoted = "> " + section.text.replace("\n", "\n> ")
        return make_answer(Outcome.DECLINED, f"{text}\n\n{quoted}", "change", sources=[source(section, section.text)])
