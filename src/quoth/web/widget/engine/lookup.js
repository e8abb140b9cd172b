// answers/lookup.py and search/pins.py: the steps of a turn that need only the index.
import { pagesIn } from "./scope.js";
import { bestSections, search } from "./search.js";
import { stem, words } from "./terms.js";
import { judge } from "./verdict.js";

const EARLIER_QUESTIONS = 3;
const LEANING = ["dependent", "vague"];
// Only a site with several editions fetches the code for them.
const editions = () => import("./editions.js");

/** @param {Engine} engine @param {Admitted} turn @returns {Promise<Judged>} */
export async function lookUp(engine, turn) {
  const { store, rules, say } = engine;
  const judged = await judgeWithin(engine, turn);
  if (turn.searched && !turn.searched.includes(true)) turn.notices.push(say("empty_scope", { scope: turn.scope.join(", ") }));
  for (const { number } of rules.editions ? await bestSections(store, judged.found.hits) : []) {
    const pair = rules.editions && (await editions()).superseded(rules.editions, store.pageOf[store.sectionStarts[number]]);
    if (pair && !turn.notices.includes(say("other_version", pair))) turn.notices.push(say("other_version", pair));
  }
  return judged;
}

/** @param {Engine} engine @param {Admitted} turn @returns {Promise<Judged>} */
async function judgeWithin(engine, turn) {
  const { store, rules, sure } = engine;
  const title = suggestedTitle(turn.question, rules.strings.suggestion);
  const [kind, context] = read(engine, turn);
  const rehearsed = title ? undefined : await sure?.passageFor(turn);
  const asked = { pages: await pagesIn(store, turn.scope), question: title || turn.question, context: title || turn.selection || rehearsed !== undefined ? "" : context };
  const chosen = rules.editions ? await (await editions()).chooseEdition(engine, rules.editions, turn, asked) : asked;
  const pages = (turn.searched = chosen.pages);
  const found = await (title ? search(engine, title, "", pages) : search(engine, chosen.question, turn.selection || chosen.context, pages));
  const verdict = await judge(engine, found, kind, turn.history.length > 0);
  const number = title ? await (await import("./suggestions.js")).namedSection(store, title, found.hits, pages, asked.pages) : new Map(rules.pins).get(words(turn.question).map(stem).join(" "));
  if (number !== undefined && (title || !pages || pages[store.pageOf[store.sectionStarts[number]]])) {
    return { found: putFirst(store, found, store.sectionStarts[number]), verdict: { ...verdict, action: "quote", reason: "pinned" } };
  }
  if (!sure || rehearsed === undefined) return { found, verdict };
  return { found: await sure.quotable(putFirst(store, found, rehearsed)), verdict: { ...verdict, action: "quote", reason: "rehearsed" } };
}

/** @param {Store} store @param {Found} found @param {number} passage @returns {Found} */
function putFirst(store, found, passage) {
  const number = store.sectionOf[passage];
  const first = { passage, number, page: store.pageOf[passage], features: {}, score: found.hits[0]?.score ?? 0, share: 1 };
  return { ...found, hits: [first, ...found.hits.filter((hit) => hit.number !== number).map((hit) => ({ ...hit, share: 0 }))] };
}

/** The name in a question that was made from the template. @param {string} question @param {string} template */
function suggestedTitle(question, template) {
  const [before, after = ""] = template.split("{title}");
  const fits = (before || after) && question.startsWith(before) && question.endsWith(after);
  return fits ? question.slice(before.length, question.length - after.length) : "";
}

/** What kind of message it is, and the text to search with if it can't stand alone. @param {Engine} engine @param {Admitted} turn @returns {[Kind, string]} */
function read({ intent }, { question, history, selection }) {
  const { kind, dependent } = intent(question, Boolean(history.length || selection));
  if (selection) return [kind === "lookup" ? "dependent" : kind, selection];
  if (!LEANING.includes(kind) && dependent < 0.25) return [kind, ""];
  const earlier = history.filter(({ role }) => role === "user").map(({ content }) => content).slice(-EARLIER_QUESTIONS);
  const alone = earlier.findLastIndex((asked) => !LEANING.includes(intent(asked, true).kind));
  return [kind, earlier.slice(Math.max(0, alone)).join(" ")];
}
