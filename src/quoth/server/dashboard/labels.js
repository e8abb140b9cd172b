// The owner's labels: how far they go towards a calibration, and which have got worse.
import { get } from "./api.js";
import { attempt, List } from "./board.js";
import { counted, h, moment, part, whole } from "./dom.js";
import { labelLine, mendPanel } from "./mend.js";
import { facts, opening, place, readersWords, row } from "./pieces.js";

/**
 * @import {Label, Result} from "./types.js"
 * @typedef {{labels: Label[], progress: Record<string, number>, unfinished: boolean}} Labels
 */

const AT_ONCE = 5;
/** @type {Record<string, string>} */
const RESULTS = { quoted: "a quote of ", pointed: "passages, first ", declined: "no answer" };
// By the numbers of regressions.py.
const GRADES = ["Wrong", "Not yet", "Not yet", "Right"];
const list = new List("labels");

/** @param {Label} label */
const needsLook = ({ worse, sections }) => Boolean(worse) || sections.some(({ state }) => state !== "current");

export const loadLabels = () =>
  list.load(async () => {
    /** @type {Labels} */
    let found = await get("labels", {});
    show(found);
    while (found.unfinished) show((found = await get("labels", { patient: "true" })));
  });

/** @param {Labels} found */
function show({ labels, progress, unfinished }) {
  const due = labels.filter(needsLook);
  part("worse").hidden = !due.length;
  part("worse-count").textContent = `${counted(due.length, "labelled question")} got worse, or lost a section, in a rebuild.`;
  const kinds = { answerable: "that the docs answer", others: "that no quote answers" };
  const meters = Object.entries(kinds).map(([kind, text]) => {
    const [has, needs] = [progress[kind], progress[`${kind}_needed`]];
    return h("label", {}, h("span", {}, h("b", {}, whole(has)), ` ${text}; calibration needs ${needs}`), h("progress", { value: String(has), max: String(needs) }));
  });
  part("progress").replaceChildren(...meters);
  part("label-count").textContent = whole(labels.length);
  const checked = unfinished ? "Asking each again…" : due.length ? "" : "None has got worse since you labelled it.";
  const note = labels.length ? checked : "No question is labelled yet. Open a gap or a turn, and say what should have happened.";
  if (list.isInUse) list.note.textContent = note;
  else list.show([...due, ...labels.filter((label) => !needsLook(label))], labelRow, Math.max(AT_ONCE, Math.min(due.length, 4 * AT_ONCE)), note);
}

/** @param {string} when @param {Result} result */
const got = (when, { outcome, sources }) => h("span", {}, `${when} ${RESULTS[outcome]}`, sources[0] && place(sources[0]));

/** @param {Label} label */
function labelRow(label) {
  const { now, best, worse } = label;
  const holder = { wording: label.wording, label };
  const graded = now ? GRADES[now.grade] : "";
  const verdict = worse ? "Worse" : needsLook(label) ? "Changed" : graded;
  const lead = h("p", { class: `outcome ${needsLook(label) || verdict === "Wrong" ? "bad" : verdict === "Right" ? "good" : "muted"}` }, verdict);
  const history = facts(worse && best && got("was", best), now && got("now", now), `labelled on ${moment(label.at)}`);
  const line = labelLine(holder);
  line.addEventListener("labelled", () => (lead.replaceChildren(), history.remove()));
  return row(lead, readersWords("question", label.question), line, history, opening("Change", () => [mendPanel([label], holder.label)]));
}

document.addEventListener("relabelled", () => attempt(loadLabels));
