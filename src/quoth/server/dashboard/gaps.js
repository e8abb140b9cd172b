// The gaps, and the written answers that readers liked.
import { get, post } from "./api.js";
import { attempt, board, List, period } from "./board.js";
import { brief, capital, counted, h, moment, part, whole } from "./dom.js";
import { following, inForce, labelLine, mendPanel } from "./mend.js";
import { facts, opening, place, readersWords, row } from "./pieces.js";
import { replyOf } from "./reply.js";
import { CAUSES } from "./words.js";

/**
 * @import {Gap, Logged} from "./types.js"
 * @typedef {{gaps: Gap[], totals: Record<string, number>, notices: string[], unfinished: boolean}} Gaps
 */

const AT_ONCE = 8;
/** @type {Record<string, string>} */
const NONE = {
  open: "No such gap is open in this period.",
  mended: "No such gap of this period is mended.",
  closed: "New docs have closed no such gap of this period.",
  dismissed: "No such gap of this period is dismissed.",
};
const [list, candidates] = ["gaps", "candidates"].map((id) => new List(id));
const states = [...part("states").querySelectorAll("button")];
const cause = /** @type {HTMLSelectElement} */ (part("cause"));
let state = "open";

export function loadGaps() {
  list.clear("Grouping questions…");
  for (const button of states) {
    button.ariaPressed = String(button.value === state);
    button.textContent = capital(button.value);
  }
  return list.load(async () => {
    /** @type {Gaps} */
    let found = await get("gaps", period());
    show(found);
    if (!found.unfinished) return;
    // The first reply comes at once, and may leave rewordings apart and closed gaps open.
    while (found.unfinished) found = await get("gaps", { ...period(), patient: "true" });
    if (!list.isInUse) show(found);
    else list.note.replaceChildren("The grouping has finished. ", h("button", { click: () => (list.focusTitle(), attempt(loadGaps)) }, "Show it"));
  });
}

/** @param {Gaps["totals"]} totals */
function showTotals(totals) {
  for (const button of states) button.textContent = `${capital(button.value)} ${brief(totals[button.value] ?? 0)}`;
}

/** Counts again after a change. The rows stay, so that it can be taken back. */
async function recount() {
  const { days } = board;
  /** @type {Gaps} */
  const { totals } = await get("gaps", period(), states);
  if (days === board.days) showTotals(totals);
}

/** @param {Gaps} found */
function show({ gaps, totals, notices, unfinished }) {
  const shown = gaps.filter((gap) => gap.state === state && (!cause.value || gap.cause === cause.value));
  const notes = [!shown.length && NONE[state], unfinished && "Still grouping, and asking again what the docs may now answer…", ...notices];
  showTotals(totals);
  list.show(shown, (gap) => gapRow(gap, shown[0].count), AT_ONCE, notes.filter(Boolean).join(" "));
}

/** @param {number} count @param {number} most */
const meter = (count, most) => h("p", { class: "count", "--share": `${(100 * count) / most}%` }, `${brief(count)}×`);

/** @param {Gap} gap @param {number} most */
function gapRow(gap, most) {
  const { turn, closest } = gap;
  const isClosed = gap.state === "closed";
  const unlisted = gap.wordings.length - gap.other_wordings.length - 1;
  /** @param {boolean} isMended */
  const about = (isMended) =>
    facts(
      isClosed ? h("span", { class: "good" }, "Closed by new docs") : !isMended && h("span", { class: `cause ${gap.cause}` }, CAUSES[gap.cause]),
      gap.wordings.length > 1 && counted(gap.wordings.length, "wording"),
      gap.unhelpful > 0 && `${whole(gap.unhelpful)} thumbed down`,
      `last on ${moment(gap.last_asked)}`,
      closest && !isMended && h("span", {}, isClosed ? "now quotes " : "closest: ", place(closest)),
    );
  const line = about(gap.state === "mended");
  return row(
    meter(gap.count, most),
    readersWords("question", gap.question),
    following(line, turn.wording, (label) => line.replaceChildren(...about(inForce(label).length > 0).childNodes)),
    ...gap.comments.slice(0, 1).map((text) => readersWords("comment", text)),
    !turn.follow_up && labelLine(turn),
    h(
      "div",
      { class: "actions" },
      opening("See and mend", () => [
        h("div", { class: "seen" }, replyOf(turn, "The last reader saw"), ...gap.comments.slice(1).map((text) => readersWords("comment", text))),
        h(
          "div",
          {},
          mendPanel([turn, ...gap.other_wordings], turn.label, turn.sources),
          unlisted > 0 && h("p", { class: "muted" }, `${counted(unlisted, "rarer wording")} will stay open, for you to read next.`),
        ),
      ]),
      turn.label?.kind !== "off-topic" && dismisser("gaps", gap.wordings, gap.state === "dismissed"),
    ),
  );
}

/** The row stays until the list is loaded again, so that the click can be taken back. @param {string} shelf @param {string[]} wordings @param {boolean} dismissed */
function dismisser(shelf, wordings, dismissed) {
  const name = () => (dismissed ? "Dismissed. Bring it back" : "Dismiss");
  const button = h("button", { class: "quiet" }, name());
  button.onclick = () =>
    attempt(async () => {
      const wanted = !dismissed;
      await post("dismiss", { shelf, wordings, dismissed: wanted });
      dismissed = wanted;
      button.textContent = name();
      if (shelf === "gaps") await recount();
    });
  return button;
}

export function loadCandidates() {
  candidates.clear();
  return candidates.load(async () => {
    /** @type {{candidates: {count: number, turn: Logged}[]}} */
    const found = await get("candidates", period());
    part("liked").hidden = !found.candidates.length;
    candidates.show(found.candidates, ({ count, turn }) => candidateRow(count, found.candidates[0].count, turn), AT_ONCE);
  });
}

/** @param {number} count @param {number} most @param {Logged} turn */
const candidateRow = (count, most, turn) =>
  row(
    meter(count, most),
    readersWords("question", turn.question),
    facts(`last on ${moment(turn.at)}`, ...turn.sources.map(place)),
    labelLine(turn),
    h(
      "div",
      { class: "actions" },
      opening("See and mend", () => [replyOf(turn, "The last reader saw"), mendPanel([turn], turn.label, turn.sources)]),
      dismisser("candidates", [turn.wording], false),
    ),
  );

cause.append(...Object.entries(CAUSES).map(([value, text]) => h("option", { value }, text)));
document.addEventListener("relabelled", () => attempt(recount));
cause.onchange = () => attempt(loadGaps);
for (const button of states) button.onclick = () => ((state = button.value), attempt(loadGaps));
