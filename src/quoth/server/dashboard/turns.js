// The list of turns.
import { get } from "./api.js";
import { attempt, List, period } from "./board.js";
import { counted, duration, h, moment, part, percent } from "./dom.js";
import { labelLine, mendPanel } from "./mend.js";
import { facts, opening, place, readersWords, row } from "./pieces.js";
import { replyOf } from "./reply.js";
import { CHANNELS, CONTEXT, OUTCOMES, reasonOf } from "./words.js";

/**
 * @import {Logged} from "./types.js"
 * @typedef {Record<string, string>} Query
 */

const TYPING_MS = 250;
const list = new List("turns");
const filter = /** @type {HTMLFormElement} */ (part("filter"));

export function loadTurns() {
  list.clear("Loading…");
  return list.load(() => addTurns());
}

/** The next turns that match. A search reads the log in stretches, and a newer search ends it. @param {Query} query */
async function nextTurns(query) {
  /** @type {{turns: Logged[], onward: Query | null}} */
  let found = await get("turns", query);
  while (!found.turns.length && found.onward) found = await get("turns", { ...query, ...found.onward });
  return found;
}

/** @param {Query} [from] */
async function addTurns(from) {
  const wanted = /** @type {Query} */ (Object.fromEntries(new FormData(filter)));
  const { turns, onward } = await nextTurns({ ...period(), ...wanted, ...from });
  if (!from) list.clear(turns.length ? "" : "No turn matches in this period.");
  list.add(turns.map(turnRow), onward !== null && (() => attempt(() => addTurns(onward))));
}

/** @param {Logged} turn */
function turnRow(turn) {
  const isKept = turn.question !== null;
  const canMend = isKept && turn.outcome !== "greeted";
  const withheld = turn.outcome === "blocked" ? "A blocked message isn't kept." : "This message isn't kept, since it may hold private data.";
  return row(
    h("p", { class: "outcome key", "--colour": `var(--${turn.outcome})` }, OUTCOMES[turn.outcome][0]),
    isKept ? readersWords("question", turn.question) : h("p", { class: "withheld" }, withheld),
    facts(
      turn.helpful !== null && h("span", { class: turn.helpful ? "good" : "bad" }, turn.helpful ? "Helpful" : "Not helpful"),
      moment(turn.at),
      reasonOf(turn.reason),
      turn.top_score !== null && turn.reason !== "rehearsed" && turn.reason !== "pinned" && `${percent(turn.confidence)} sure`,
      duration(turn.ms),
      turn.model_calls > 0 && `${counted(turn.model_calls, "model call")}, ${counted(turn.tokens, "token")}`,
      ...turn.context.map((kind) => CONTEXT[kind]),
      CHANNELS[turn.channel],
      ...turn.sources.slice(0, 2).map(place),
    ),
    turn.comment && readersWords("comment", turn.comment),
    canMend && !turn.follow_up && labelLine(turn),
    isKept && opening(canMend ? "See and mend" : "See the reply", () => [replyOf(turn, "The reader saw"), canMend && mendPanel([turn], turn.label, turn.sources)]),
  );
}

let typing = 0;
filter.querySelector("select")?.append(...Object.entries(OUTCOMES).map(([value, [name]]) => h("option", { value }, name)));
filter.onsubmit = (event) => event.preventDefault();
filter.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => attempt(loadTurns), TYPING_MS);
};
