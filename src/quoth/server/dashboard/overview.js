// The totals, the charts, and the same figures as a table.
import { draw } from "./charts.js";
import { brief, counted, duration, h, part, percent, whole } from "./dom.js";
import { OUTCOMES } from "./words.js";

/**
 * @typedef {{turns: number, outcomes: Record<string, number>, answered: number, without_model: number, tokens: number,
 *   median_ms: number | null, p95_ms: number | null}} Tally
 * @typedef {{total: Tally & {helpful: number, unhelpful: number}, series: (Tally & {at: number})[],
 *   thresholds: {method: string | null, why: string}, empty: boolean, logs: boolean, lost: number, docs_url: string}} Overview
 */

/** What the thresholds in use rest on. @type {Record<string, string>} */
const METHODS = {
  cases: "The thresholds for quoting are fitted to labelled questions.",
  settings: "The thresholds for quoting are those of your settings.",
  "model-labelled": "The thresholds for quoting are fitted to a model's questions, and not yet to your readers'.",
  headings: "The thresholds for quoting are fitted to the docs' headings, and not yet to your readers' questions.",
};
const NOON = 12 * 3_600_000;

/** @param {number} some @param {number} all */
const share = (some, all) => (all ? some / all : null);

/** @param {Overview} overview @param {boolean} hourly */
export function showOverview({ total, series, thresholds, empty, logs, lost }, hourly) {
  part("provisional").hidden = empty || !thresholds.why;
  part("provisional-why").textContent = thresholds.why;
  part("method").textContent = thresholds.why ? "" : (METHODS[thresholds.method ?? ""] ?? "");
  part("welcome").hidden = !empty || !logs;
  part("figures").hidden = part("charts").hidden = empty;
  part("chat-link").textContent = new URL(".", location.href).href;
  part("snippet").textContent = `<script src="${new URL("quoth.js", location.href)}" defer></script>`;
  part("off").hidden = logs;
  part("lost").hidden = !lost;
  showTotals(total);

  // A day is named by its noon, which stays on the right date when the clocks change.
  const dates = series.map(({ at }) =>
    hourly ? new Date(at).toLocaleString("en", { hour: "numeric" }) : new Date(at + NOON).toLocaleString("en", { month: "short", day: "numeric" }),
  );
  /** @param {string} name @param {string} colour @param {(step: Tally) => number | null} read */
  const of = (name, colour, read) => ({ name, colour, values: series.map(read) });
  const outcomes = Object.keys(OUTCOMES).filter((name) => total.outcomes[name]).map((name) => of(OUTCOMES[name][0], name, (step) => step.outcomes[name]));
  const charts = {
    outcomes: { series: outcomes, format: whole },
    share: { series: [of("Share of answers", "quoted", (step) => share(step.without_model, step.answered))], format: percent, lines: true, top: 1 },
    tokens: { series: [of("Tokens", "written", (step) => step.tokens)], format: brief },
    latency: {
      series: [of("Median", "quoted", (step) => step.median_ms), of("95th percentile", "pointed", (step) => step.p95_ms)],
      format: duration,
      lines: true,
    },
  };
  for (const [id, chart] of Object.entries(charts)) draw(part(id), { dates, ...chart });

  const columns = Object.values(charts).flatMap(({ series, format }) => series.map((own) => ({ ...own, format })));
  const names = [hourly ? "Hour" : "Day", ...columns.map(({ name }) => (name === "Share of answers" ? "Without a model" : name))];
  const rows = dates.map((date, at) =>
    h("tr", {}, h("th", { scope: "row" }, date), ...columns.map(({ values, format }) => h("td", {}, values[at] === null ? "–" : format(values[at])))),
  );
  const head = h("tr", {}, ...names.map((name) => h("th", { scope: "col" }, name)));
  part("table").replaceChildren(h("table", {}, h("thead", {}, head), h("tbody", {}, ...rows.reverse())));
}

/** @param {Overview["total"]} total */
function showTotals(total) {
  const questions = total.turns - total.outcomes.greeted - total.outcomes.blocked;
  const votes = total.helpful + total.unhelpful;
  const tiles = [
    ["Questions", whole(questions), `${whole(total.outcomes.pointed + total.outcomes.declined + total.outcomes.silent)} unanswered`],
    ["Answered", percent(share(total.answered, questions)), counted(total.answered, "answer")],
    ["Without a model", percent(share(total.without_model, total.answered)), "of answers"],
    ["Helpful", percent(share(total.helpful, votes)), `of ${counted(votes, "vote")}`],
    ["Model tokens", brief(total.tokens), `${whole(Math.round(total.tokens / (questions || 1)))} a question`],
    ["Median time", duration(total.median_ms), total.p95_ms === null ? "no turn yet" : `95% in ${duration(total.p95_ms)}`],
  ];
  part("totals").replaceChildren(
    ...tiles.map(([name, value, detail]) => h("div", { class: "card" }, h("dt", {}, name), h("dd", {}, value), h("dd", {}, detail))),
  );
  const counts = Object.entries(OUTCOMES).map(([outcome, [name, detail]]) =>
    h("div", {}, h("dt", { class: "key", "--colour": `var(--${outcome})` }, name), h("dd", {}, whole(total.outcomes[outcome])), h("dd", {}, detail)),
  );
  part("counts").replaceChildren(...counts);
}
