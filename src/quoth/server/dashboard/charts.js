// Stacked bars and lines. A null is a step of time with nothing to measure.
import { h } from "./dom.js";

/** @typedef {{name: string, colour: string, values: (number | null)[]}} Series */
/** @typedef {{dates: string[], series: Series[], format: (value: number) => string, lines?: boolean, top?: number}} Chart */

/** @param {HTMLElement} element @param {Chart} chart */
export function draw(element, chart) {
  const { dates, series, format, lines } = chart;
  if (!series.some(({ values }) => values.some((value) => (lines ? value !== null : value)))) {
    return element.replaceChildren(h("p", { class: "nothing" }, "None in this period."));
  }
  const heights = dates.map((_, at) => series.map(({ values }) => values[at] ?? 0));
  const top = chart.top ?? roundUp(Math.max(...heights.map((own) => (lines ? Math.max(...own) : own.reduce((a, b) => a + b, 0)))));
  const columns = dates.map((date, at) => {
    const present = series.filter(({ values }) => (lines ? values[at] !== null : values[at]));
    const bars = lines ? [] : present.map(({ colour, values }) => bar(colour, Number(values[at]) / top));
    const readings = present.map((own) => key(own, `${own.name}: ${format(Number(own.values[at]))}`));
    const tip = h("p", { class: "tip" }, h("b", {}, date), ...readings);
    return h("div", { class: 2 * at < dates.length ? "column" : "column late" }, ...bars, tip);
  });
  const label = `${series.map(({ name }) => name).join(", ")}, from ${dates[0]} to ${dates.at(-1)}`;
  element.replaceChildren(
    h("p", { class: "legend" }, ...series.map((own) => key(own, own.name))),
    h("p", { class: "scale", "aria-hidden": "true" }, ...[top, top / 2, 0].map((value) => h("span", {}, format(value)))),
    h("div", { class: "plot", role: "img", "aria-label": label }, ...columns, ...(lines ? series.map((own) => line(own, top)) : [])),
    h("p", { class: "dates", "aria-hidden": "true" }, ...[0, dates.length >> 1, -1].map((at) => h("span", {}, dates.at(at)))),
  );
}

/** @param {Series} series @param {string} text */
const key = ({ colour }, text) => h("span", { class: "key", "--colour": `var(--${colour})` }, text);

/** The next round number whose half is whole. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [1, 2, 3, 4, 6, 8, 10].map((step) => step * power).find((top) => top >= value && top % 2 === 0) ?? value;
}

/** @param {string} colour @param {number} share */
function bar(colour, share) {
  const element = h("div", { class: "bar", "--colour": `var(--${colour})` });
  element.style.height = `${100 * share}%`;
  return element;
}

/** @param {Series} series @param {number} top */
function line({ colour, values }, top) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", `0 0 ${values.length} 100`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.style.setProperty("--colour", `var(--${colour})`);
  const points = values.map((value, at) => (value === null ? "" : `${at + 0.5} ${100 - (100 * value) / top}`));
  const paths = {
    joined: points.map((point, at) => point && `${points[at - 1] ? "L" : "M"}${point}`),
    dots: points.map((point, at) => (point && !points[at - 1] && !points[at + 1] ? `M${point}h0` : "")),
  };
  for (const [kind, steps] of Object.entries(paths)) {
    const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
    path.setAttribute("class", kind);
    path.setAttribute("d", steps.join(""));
  }
  return svg;
}
