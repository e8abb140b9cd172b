// A gap and a turn, as rows of a list.
import { brief, capital, counted, duration, h, moment, percent, whole } from "./dom.js";
import { labels } from "./labels.js";

/**
 * @typedef {{page: string, url: string, title: string, heading: string}} Place
 * @typedef {{id: string, at: number, channel: string, question: string | null, context: string[], outcome: string,
 *   reason: string | null, top_score: number | null, confidence: number, sources: Place[], closest: Place[],
 *   model_calls: number, tokens: number, ms: number, helpful: boolean | null, comment: string | null,
 *   expect: string | null, kind: string | null, pages: string[] | null}} Logged
 * @typedef {{question: string, count: number, declined: number, unhelpful: number, last_asked: number,
 *   closest: Place | null, other_wordings: string[], comments: string[], turn: Logged}} Gap
 * @typedef {{docsUrl: string, attempt: (work: () => Promise<unknown>) => unknown}} Board
 */

/** @type {Record<string, string>} */
const CONTEXT = { history: "in a conversation", selection: "about a selection", scope: "with a scope" };

/** @param {Gap} gap @param {number} most @param {Board} board */
export function gapRow(gap, most, board) {
  const more = [gap.other_wordings.length && "other wordings", gap.comments.length && "comments", "labels"].filter(Boolean);
  return h(
    "li",
    {},
    h("p", { class: "count", "--share": `${(100 * gap.count) / most}%` }, `${brief(gap.count)}×`),
    h(
      "div",
      {},
      h("p", { class: "question", dir: "auto" }, gap.question),
      facts(
        gap.declined > 0 && `${whole(gap.declined)} declined`,
        gap.unhelpful > 0 && `${whole(gap.unhelpful)} thumbed down`,
        `last on ${moment(gap.last_asked)}`,
        gap.closest && h("span", {}, "closest: ", place(gap.closest, board)),
      ),
      h(
        "details",
        {},
        h("summary", {}, capital(more.join(", "))),
        gap.other_wordings.length > 0 && h("ul", {}, ...gap.other_wordings.map((text) => h("li", {}, h("bdi", {}, text)))),
        ...gap.comments.map(comment),
        labels(gap.turn, board),
      ),
    ),
  );
}

/** @param {Logged} turn @param {Board} board */
export function turnRow(turn, board) {
  const withheld = turn.outcome === "blocked" ? "A blocked message isn't kept." : "This reply isn't kept, since it may hold private data.";
  return h(
    "li",
    {},
    h("p", { class: "outcome key", "--colour": `var(--${turn.outcome})` }, capital(turn.outcome)),
    h(
      "div",
      {},
      h("p", { class: turn.question === null ? "withheld" : "question", dir: "auto" }, turn.question ?? withheld),
      facts(
        turn.helpful !== null && h("span", { class: turn.helpful ? "good" : "bad" }, turn.helpful ? "Helpful" : "Not helpful"),
        moment(turn.at),
        turn.reason?.replaceAll("_", " "),
        turn.top_score !== null && `confidence ${percent(turn.confidence)}`,
        duration(turn.ms),
        turn.model_calls > 0 && `${counted(turn.model_calls, "model call")}, ${counted(turn.tokens, "token")}`,
        ...turn.context.map((kind) => CONTEXT[kind]),
        turn.channel === "mcp" && "over MCP",
        ...turn.sources.map((source) => place(source, board)),
      ),
      turn.comment && comment(turn.comment),
      turn.question !== null && turn.outcome !== "greeted" && labels(turn, board),
    ),
  );
}

/** @param {import("./dom.js").Child[]} items */
const facts = (...items) => h("p", { class: "facts muted" }, ...items.map((item) => item && h("span", {}, item)));

/** @param {string} text */
const comment = (text) => h("blockquote", { dir: "auto" }, text);

/** A link, if it is known where the docs are. @param {Place} place @param {Board} board */
function place({ url, title, heading }, { docsUrl }) {
  const name = h("bdi", {}, heading && heading !== title ? `${title} › ${heading}` : title);
  const base = docsUrl ? new URL(docsUrl.replace(/\/?$/, "/"), location.href) : undefined;
  const address = url && URL.canParse(url, base) ? new URL(url, base) : null;
  return address && /^https?:$/.test(address.protocol) ? h("a", { href: address.href, target: "_blank", rel: "noreferrer" }, name) : name;
}
