// answers/templates.py: fixed words around the docs' own.
import { cite, withMatch } from "./citing.js";
import { sizeOf } from "./cutting.js";
import { breaksOff, chooseClosest, chooseExcerpts, markdownOf } from "./excerpt.js";
import { escape, link, toHtml } from "./html.js";
import { distinct } from "./text.js";

/** @param {Answer["outcome"]} outcome @param {string} text @param {string | null} reason @param {Partial<Answer>} fields @returns {Answer} */
const makeAnswer = (outcome, text, reason, fields = {}) => ({ outcome, text, html: toHtml(text), reason, ...fields });
/** @param {Answer["outcome"]} outcome @param {string} text @param {string} reason */
export const said = (outcome, text, reason) => makeAnswer(outcome, escape(text), reason);
/** @param {string[]} names */
const joined = (...names) => distinct(names.filter(Boolean)).join(" › ");
/** @param {Section} section */
const label = ({ title, above, heading, page }) => joined(title, above, heading) || page;
/** An excerpt's Markdown, which says so if it breaks off. @param {Excerpt} excerpt @param {Say} say */
const shown = (excerpt, say) => markdownOf(excerpt) + (breaksOff(excerpt) ? `\n\n*${escape(say("continues"))}*` : "");
/** @param {string} markdown */
const blockquote = (markdown) => `> ${markdown.replaceAll("\n", "\n> ")}`;

/** @param {Engine} engine @param {Excerpt[]} excerpts @param {Admitted} turn @param {string | null} reason */
export function quoted({ say }, excerpts, turn, reason) {
  /** @type {string[]} */
  const parts = [];
  for (const excerpt of excerpts) {
    const { section, spans, whole } = excerpt;
    const lead = say("quote_from", { link: link(label(section), section.url) });
    if (!parts.includes(lead)) parts.push(lead);
    parts.push(blockquote(shown(excerpt, say)));
    const notice = say("excerpt", { heading: joined(section.above, section.heading) || section.title });
    if (sizeOf(spans) < whole.length && !turn.notices.includes(notice)) turn.notices.push(notice);
  }
  const sources = excerpts.map((excerpt) => cite(excerpt, shown(excerpt, say)));
  return makeAnswer("quoted", [...parts, say("quote_again")].join("\n\n"), reason, { sources });
}

/** The closest passages, or those that a quote which was turned down didn't hold. @param {Engine} engine @param {Found} found @param {Admitted} turn @param {string} reason @returns {Promise<Answer>} */
export async function pointed(engine, found, turn, reason) {
  const { say } = engine;
  const seen = turn.escalate ? await chooseExcerpts(engine, found) : [];
  const excerpts = await chooseClosest(engine, reason === "ambiguous" ? rivalSecond(found) : found, seen);
  if (!excerpts.length) return said("declined", say("nothing_else"), "escalated");
  const lead = say(seen.length ? "others" : "pointed");
  const [text, html] = [[lead], [toHtml(lead)]];
  const sources = excerpts.map((excerpt, at) => {
    const [{ section }, markdown] = [excerpt, shown(excerpt, say)];
    const name = link((excerpts[at - 1]?.section.page === section.page && joined(section.above, section.heading)) || label(section), section.url);
    const source = withMatch(engine, cite(excerpt, markdown), excerpt, found.worth, at > 0);
    text.push(name, blockquote(markdown));
    html.push(toHtml(name), `<blockquote>\n${source.html}</blockquote>\n`);
    return source;
  });
  return { outcome: "pointed", text: text.join("\n\n"), html: html.join(""), reason, sources };
}

/** Moves up the best passage of another page, so that both pages are shown in full. @param {Found} found */
function rivalSecond(found) {
  const [top, ...others] = found.hits;
  const rival = others.find((hit) => hit.topic !== top.topic);
  return rival ? { ...found, hits: [top, { ...rival, share: top.share }, ...others.filter((hit) => hit !== rival)] } : found;
}

/** @param {Engine} engine @param {Found} found @param {Admitted} turn */
export async function declined({ store, say, sure }, found, turn) {
  const nearest = await (await import("./suggestions.js")).nearestTitles(store, found.hits, turn.searched);
  const byTitle = nearest.map(({ title }) => say("suggestion", { title }));
  const suggestions = (await sure?.inPlaceOf(turn, found, nearest.map(({ page }) => page), byTitle)) ?? byTitle;
  if (!found.hits.length && !found.query.english) return makeAnswer("declined", say("no_words_match"), "other_language", { suggestions });
  return makeAnswer("declined", say(turn.scope.length ? "declined_in_scope" : "declined"), "not_covered", { suggestions });
}
