// assistant.py and understand/admission.py: one turn, from a reader's message to an answer.
import { chooseExcerpts } from "./excerpt.js";
import { createIntent } from "./intent.js";
import { lookUp } from "./lookup.js";
import { bestSections } from "./search.js";
import { openStore } from "./store.js";
import { declined, pointed, quoted, said } from "./templates.js";
import { createLanguage } from "./terms.js";
import { filled, size, slice } from "./text.js";

/** @param {(name: string) => Promise<any>} load @returns {Promise<Engine>} */
export async function openEngine(load) {
  const store = await openStore(load);
  const { rules } = store;
  /** @type {Say} */
  const say = (key, values) => filled(rules.strings[key], values);
  const engine = { store, rules, say, intent: createIntent(rules.intent), ...createLanguage(rules.terms, rules.language) };
  return { ...engine, sure: rules.sure && (await import("./sure.js")).openSure(engine, rules.sure, load) };
}

/**
 * `write` is asked when nothing can be quoted, and may decline the task by giving nothing. `unaided` gives the answer without it.
 * @param {Engine} engine @param {Guards} guards @param {Ask} ask
 * @param {(turn: Admitted, judged: Judged, unaided: () => Promise<Answer>) => Promise<Answer | undefined>} [write] @returns {Promise<Answer>}
 */
export async function respond(engine, guards, ask, write) {
  const { screen, limits } = guards;
  const pasted = [ask.question, ask.selection ?? "", ask.scope.join(" ")];
  const blocked = size(ask.question) > limits.question ? "too_long" : pasted.some(screen.holdsCredential) && "credential";
  if (blocked) return said("blocked", engine.say(blocked, { limit: limits.question }), blocked);
  const turn = admit(engine, guards, ask);
  const social = screen.socialKind(turn.question);
  if (social) return { ...said("greeted", engine.say(social), social), notices: turn.notices };
  const { answer, found } = await fromDocs(engine, turn, write);
  const sections = await bestSections(engine.store, found.hits);
  const retrieved = sections.map(({ page, url, title, heading, score }) => ({ page, url, title, heading, score }));
  return { ...answer, retrieved, notices: [...turn.notices, ...(answer.notices ?? [])] };
}

/** The chat has already kept the history within its limits, and credentials out of it. @param {Engine} engine @param {Guards} guards @param {Ask} ask @returns {Admitted} */
function admit({ say }, { limits }, ask) {
  const selection = ask.selection?.trim() ?? "";
  const notices = size(selection) > limits.selection ? [say("selection_cut", { limit: limits.selection })] : [];
  return { ...ask, question: ask.question.trim(), selection: slice(selection, 0, limits.selection), notices };
}

/** @param {Engine} engine @param {Admitted} turn @param {Parameters<typeof respond>[3]} write */
async function fromDocs(engine, turn, write) {
  const judged = await lookUp(engine, turn);
  if (turn.escalate && judged.verdict.action !== "decline") judged.verdict = { ...judged.verdict, action: "escalate", reason: "escalated" };
  const { found, verdict } = judged;
  const excerpts = verdict.action === "quote" ? await chooseExcerpts(engine, found) : [];
  const unaided = () => fallBack(engine, turn, judged);
  const answer = excerpts.length ? quoted(engine, excerpts, turn, verdict.reason) : ((await write?.(turn, judged, unaided)) ?? (await unaided()));
  if (excerpts.length && engine.sure) answer.suggestions = await engine.sure.followUps(turn, found, answer.text);
  return { found, answer: { ...answer, confidence: verdict.confidence, calibrated: engine.rules.thresholds.calibrated } };
}

/** @param {Engine} engine @param {Admitted} turn @param {Judged} judged */
async function fallBack(engine, turn, { found, verdict }) {
  if (verdict.action === "decline") return declined(engine, found, turn);
  return pointed(engine, found, turn, verdict.reason ?? "too_long_to_quote");
}
