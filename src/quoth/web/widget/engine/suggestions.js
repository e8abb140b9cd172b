// answers/suggestions.py: what to suggest after a decline, and the section that a suggestion names. Only those turns fetch it.
import { distinct, greatest } from "./text.js";

const SUGGESTIONS = 3;
const WORTH_SUGGESTING = 80;

/** The first passage of each of a page's sections. @param {Store} store @param {number} page */
const openings = (store, page) => store.sectionStarts.slice(store.pageStarts[page], store.pageStarts[page + 1]).map((passage) => ({ passage }));

/** Pages' names before sections', and the first pages in scope when too little is near. @param {Store} store @param {Hit[]} hits @param {boolean[]} [inside] */
export async function nearestTitles(store, hits, inside) {
  const poor = (/** @type {Section} */ section) => Number(section.changelog || section.substance < WORTH_SUGGESTING);
  const titles = (/** @type {Section[]} */ among) => distinct(among.map((section) => section.title));
  /** @type {Section[]} */
  const sections = [];
  const enough = () => titles(sections.filter((section) => section.title && !poor(section))).length >= SUGGESTIONS;
  // A few at a time, since each may be a fetch.
  for (let at = 0; at < hits.length && !enough(); at += SUGGESTIONS) sections.push(...(await store.sections(hits.slice(at, at + SUGGESTIONS))));
  if (titles(sections).length < SUGGESTIONS) {
    const pages = [...store.pageStarts.slice(1).keys()].filter((page) => !inside || inside[page]).slice(0, 2 * SUGGESTIONS);
    sections.push(...(await store.sections(pages.flatMap((page) => openings(store, page).slice(0, SUGGESTIONS)))));
  }
  const titled = sections.filter(({ title }) => title).sort((a, b) => poor(a) - poor(b));
  const places = [...titled.map((section) => ({ ...section, heading: "" })), ...titled.filter(({ title, heading }) => heading && heading !== title)];
  const firsts = [...new Map(places.map((place) => [`${place.page}\n${place.heading}`, place])).values()].slice(0, SUGGESTIONS);
  const [pages, every] = await Promise.all([store.pages(), store.titles()]);
  return firsts.map(({ page, title, heading }) => {
    const own = pages.filter(([name]) => name === page)[0];
    const namesakes = pages.filter(([, , lang, version], at) => every[at] === title && lang === own[2] && version === own[3]);
    return { page, title: `${title}${heading && ` › ${heading}`}${namesakes.length > 1 ? ` (${page})` : ""}` };
  });
}

/** The section that a name leads to. The hits only decide where the name fits several. @param {Store} store @param {string} name @param {Hit[]} hits @param {boolean[]} [searched] @param {boolean[]} [allowed] */
export async function namedSection(store, name, hits, searched, allowed) {
  const [pages, titles] = await Promise.all([store.pages(), store.titles()]);
  const fitting = [];
  for (const [page, title] of titles.entries()) {
    if (!title || !name.startsWith(title) || (allowed && !allowed[page])) continue;
    const suffix = ` (${pages[page][0]})`;
    const rest = name.slice(title.length, name.endsWith(suffix) ? -suffix.length : undefined);
    const number = !rest || rest.startsWith(" › ") ? await onPage(store, rest, page) : undefined;
    if (number !== undefined) fitting.push({ number, rank: searched && !searched[page] ? Infinity : [...hits, { page }].findIndex((hit) => hit.page === page) });
  }
  if (fitting.length) return greatest(fitting, ({ rank }) => -rank).number;
  return (await store.sections(hits)).find(({ heading }) => heading === name)?.number;
}

/** @param {Store} store @param {string} rest What follows the title in a name. @param {number} page */
async function onPage(store, rest, page) {
  for (const { passage } of openings(store, page)) {
    const { section } = await store.passage(passage);
    if (rest ? rest === ` › ${section.heading}` : section.substance >= WORTH_SUGGESTING) return section.number;
  }
  return rest ? undefined : store.pageStarts[page];
}
