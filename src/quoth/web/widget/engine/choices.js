// conversation/page_choice.py: two pages match about as well, the reader picks one, and its best section is quoted.
import { chooseExcerpts } from "./excerpt.js";
import { search } from "./search.js";
import { pageShares } from "./signals.js";
import { declined, label, pointed, quoted, said } from "./templates.js";
import { greatest } from "./text.js";

/** It tells this state from a server's. It needs no signature, since it never leaves the reader's tab. */
export const OWN_STATE = "browser:";

/** @param {Engine} engine @param {Found} found @returns {Promise<Answer | undefined>} */
export async function offerPages({ store, say }, { hits, query }) {
  const [leader, ...rivals] = pageShares(hits);
  if (!rivals.length) return undefined;
  const pages = [leader, greatest(rivals, ([, share]) => share)];
  const sections = await store.sections(pages.map(([page]) => hits.filter((hit) => hit.page === page)[0]));
  const alike = label(sections[0]).toLowerCase() === label(sections[1]).toLowerCase();
  const choices = sections.map((section) => (alike ? `${label(section)} (${section.page})` : label(section)));
  const state = JSON.stringify([query.text, query.context, choices, sections.map(({ page, url }) => [page, url])]);
  return { ...said("asked", say("which_page"), "ambiguous"), choices, state: OWN_STATE + state };
}

/** Nothing, if the reply is not one of the choices. @param {Engine} engine @param {Admitted} turn */
export async function answerPages(engine, turn) {
  if (!turn.state?.startsWith(OWN_STATE)) return undefined;
  /** @type {[string, string, string[], string[][]]} */
  const [question, context, choices, places] = JSON.parse(turn.state.slice(OWN_STATE.length));
  const place = places[choices.findIndex((choice, at) => [choice.toLowerCase(), `${at + 1}`].includes(turn.question.toLowerCase()))];
  if (!place) return undefined;
  const found = await search(engine, question, context, (await engine.store.pages()).map(([name]) => name === place[0]));
  if (!found.hits.length) return { found, answer: await declined(engine, found, turn) };
  const offered = (await engine.store.sections(found.hits)).map((section) => section.url === place[1]);
  found.hits = [true, false].flatMap((first) => found.hits.filter((_, at) => offered[at] === first));
  const excerpts = await chooseExcerpts(engine, found);
  return { found, answer: excerpts.length ? quoted(engine, excerpts, turn, "chosen") : await pointed(engine, found, "too_long_to_quote") };
}
