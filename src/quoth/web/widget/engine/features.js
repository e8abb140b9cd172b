// search/features.py: how well a passage's text matches a question.
import { distinct, pairs, plain, sum } from "./text.js";

const KEY = /(?<![^\n]) *(?:\|([^|\n]{1,200})\||(?:[-*+] +)?(?:\*\*([^\n]{1,80}?)\*\*|`([^`\n]{1,80})`))/gu;

/** The share of the question that is among `found`, with each term at its worth. @param {Worth} worth @param {Iterable<string>} found */
export function coverage(worth, found) {
  const present = new Set(found);
  return sum([...worth].map(([term, value]) => (present.has(term) ? value : 0))) / (sum(worth.values()) || 1);
}

/** The title and headings that lead to a section. @param {Section} section */
export const pathOf = ({ title, trail, heading }) => distinct([title, ...trail, heading].filter(Boolean));

/** Whether the question is about a name and nothing else. @param {Worth} worth @param {string[]} name */
const likeness = (worth, name) => (coverage(worth, name) * name.filter((term) => worth.has(term)).length) / (name.length || 1);

/** The terms of a passage, and of the names that it stands under. @param {Engine} engine @param {Passage} passage */
export function passageTerms({ terms }, { section, markdown, header }) {
  const keys = [...markdown.matchAll(KEY)].map((match) => distinct(terms(plain(match.slice(1).join("")))));
  const names = [section.title, section.heading || section.title, section.page.replace(/\.[\p{L}\p{N}_]+$|[/_-]/gu, " ")];
  const [title, heading, page] = names.map((name) => distinct(terms(name)));
  const body = `${header} ${plain(markdown)}`;
  return { text: body.toLowerCase().replace(/\s/gu, ""), body: terms(body), path: terms(pathOf(section).join(" ")), title, heading, page, keys };
}

/** Whether one passage is a copy of the other. @param {PassageTerms} one @param {PassageTerms} other */
export const repeats = (one, other) => one.text === other.text && `${[...one.heading].sort()}` === `${[...other.heading].sort()}`;

/** @param {PassageTerms} text @param {Worth} worth @returns {Numbers} */
export function textFeatures({ body, path, title, heading, page, keys }, worth) {
  const asked = pairs([...worth.keys()]);
  const written = new Set([...pairs(path), ...pairs(body)]);
  return {
    heading_coverage: coverage(worth, path),
    phrases: asked.filter((pair) => written.has(pair)).length / (asked.length || 1),
    title_coverage: coverage(worth, title),
    title_match: likeness(worth, title),
    heading_match: likeness(worth, heading),
    key_match: Math.max(0, ...keys.map((key) => likeness(worth, key))),
    page_name: coverage(worth, page),
    named: Number(worth.size > 0 && [path, ...keys].some((name) => [...worth.keys()].every((term) => name.includes(term)))),
  };
}
