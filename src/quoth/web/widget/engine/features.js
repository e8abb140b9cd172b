// search/features.py: what the ranking reads from a passage's text.
import { distinct, pairs, plain, size, sum } from "./text.js";

/** The share of the question that is among `found`, with each term at its worth. @param {Worth} worth @param {Iterable<string>} found */
export function coverage(worth, found) {
  const present = new Set(found);
  return sum([...worth].map(([term, value]) => (present.has(term) ? value : 0))) / (sum(worth.values()) || 1);
}

/** The title and headings that lead to a section. @param {Section} section */
export const pathOf = ({ title, trail, heading }) => distinct([title, ...trail, heading].filter(Boolean));

/** @param {Engine} engine @param {Passage} passage @param {Worth} worth @returns {Numbers} */
export function textFeatures({ terms }, { section, markdown, header, start }, worth) {
  const body = `${header} ${plain(markdown)}`.trim();
  const [above, below] = [terms(pathOf(section).join(" ")), terms(body)];
  const asked = pairs([...worth.keys()]);
  const written = new Set([...pairs(above), ...pairs(below)]);
  const title = distinct(terms(section.title));
  return {
    coverage: coverage(worth, [...above, ...below]),
    heading_coverage: coverage(worth, above),
    phrases: asked.filter((pair) => written.has(pair)).length / (asked.length || 1),
    title_fit: title.filter((term) => worth.has(term)).length / (title.length || 1),
    changelog: section.changelog,
    length: Math.log(10 + size(body)),
    opening: Number(start === 0),
  };
}
