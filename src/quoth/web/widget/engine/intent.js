// understand/intent.py: a lookup, or a message that no bare quote can answer?
import { distinct, size, slice, sum } from "./text.js";

const FLAGS = /** @type {const} */ (["generative", "diagnostic", "dependent", "vague"]);
const SCALE = 20;
const EDGE = 600;
const UNSPACED = /[\u0e00-\u0eff\u3040-\u9fff]/;
// language/tokens.py, for text without apostrophes or quotation marks.
const WORDY = "[\\p{L}\\p{N}_]";
const LETTERS = `(?:(?!${UNSPACED.source})${WORDY})+`;
const CODE = `(?<!${WORDY})\`[^\`\\n]{1,200}\`(?!${WORDY})`;
const WORD = `(?:(?<!${WORDY})[#@/])?${LETTERS}(?:(?:[-./@:+]|://|::)${LETTERS})*|${UNSPACED.source}`;
const TOKEN = new RegExp(`(${CODE})|${WORD}|\`{3}|\\.{3}|[?.!,:;\\n\\u{1f300}-\\u{1faff}]`, "gu");
const STOPS = [..."?.!:;,"];
const MARKS = [...STOPS, '"', "```"];
const TOPIC = ["W", "C", "X"];
const CONTENT = [...TOPIC, "N", "MAKE", "WORK", "FAIL", "FAULT", "DO"];

/** @param {Rules["intent"]} model */
export function createIntent({ classes: listed, heads, thresholds }) {
  const classes = new Map(Object.entries(listed).flatMap(([name, all]) => all.split(" ").map((word) => [word, name])));
  /** @param {string} question @param {boolean} hasHistory @returns {{kind: Kind, dependent: number}} */
  return (question, hasHistory) => {
    const names = features(question, classes);
    const chance = (/** @type {(typeof FLAGS)[number]} */ flag) => {
      const { bias, weights } = heads[flag];
      const total = bias + sum(names.map((name) => (Object.hasOwn(weights, name) ? weights[name] : 0)));
      return flag === "dependent" && !hasHistory ? 0 : (1 + Math.tanh(total / SCALE / 2)) / 2;
    };
    return { kind: FLAGS.find((flag) => chance(flag) >= thresholds[flag]) ?? "lookup", dependent: chance("dependent") };
  };
}

/** @param {string} question @param {Map<string, string>} classes */
function features(question, classes) {
  const read = size(question) > 2 * EDGE ? `${slice(question, 0, EDGE)}\n${slice(question, -EDGE)}` : question;
  const bare = read.normalize("NFKC").toLowerCase().replace(/['‘’]/g, "").replaceAll("。", ".");
  const parts = bare.trim().split(/["“”]/);
  const found = parts.flatMap((part) => ['"', ...Array.from(part.matchAll(TOKEN), ([token, code]) => (code ? "`" : token))]);
  const split = found.slice(1).flatMap((token) => token.split(/(:)/).filter(Boolean));
  const tokens = split.map((token) => (token === "\n" || token === "..." ? "." : token));
  const tags = tokens.map((token) => classes.get(token) ?? mask(token));
  const words = tokens.map((token, at) => (classes.has(token) ? token : tags[at]));
  const present = distinct(tags.filter((tag) => /^\p{L}{2,}$/u.test(tag))).sort();
  return distinct([
    ...[words, tags].flatMap((view) => [...view, ...grams(view), ...openings(view)]),
    ...tags.flatMap((tag, at) => [`${words[at - 1] ?? "^"} ${tag}`, `${tags[at - 1] ?? "^"} ${words[at]}`]),
    ...present.flatMap((tag, at) => present.slice(at + 1).map((other) => `${tag}&${other}`)),
    ...shape(tags),
    ...pointers(words, tags),
  ]);
}

/** @param {string} token */
function mask(token) {
  if (MARKS.includes(token)) return token;
  return /^[0-9.]+$/.test(token) ? "N" : /[0-9_./`-]/.test(token) ? "C" : UNSPACED.test(token) ? "X" : "W";
}

/** @param {string[]} view */
function grams(view) {
  const run = ["^", ...view.filter((token, at) => token !== view[at - 1]), "$"];
  return [2, 3].flatMap((length) => run.slice(length - 1).map((_, at) => run.slice(at, at + length).join(" ")));
}

/** @param {string[]} view */
function openings(view) {
  return view.flatMap((token, at) =>
    !MARKS.includes(token) && (!at || STOPS.includes(view[at - 1])) ? [`>${token}`, `>${view.slice(at, at + 2).join(" ")}`] : [],
  );
}

/** @param {string[]} tags */
function shape(tags) {
  const count = (/** @type {string[]} */ among) => tags.filter((tag) => among.includes(tag)).length;
  const [length, content, topic] = [tags.length - count(MARKS), count(CONTENT), count(TOPIC)];
  /** @param {string} name @param {number} value */
  const under = (name, value, bounds = [1, 2, 3, 4, 6]) => bounds.filter((bound) => value < bound).map((bound) => `${name}<${bound}`);
  return [
    ...under("length", length, [2, 3, 4, 5, 7, 9, 12, 16, 24]),
    ...under("content", content),
    ...under("topic", topic),
    ...(content === length && length > 1 ? ["keywords"] : []),
    ...(tags.length ? [`^${tags[0]} topic=${Math.min(topic, 3)}`] : []),
  ];
}

/** @param {string[]} words @param {string[]} tags */
function* pointers(words, tags) {
  let before = 0;
  for (const [at, tag] of tags.entries()) {
    if (["IT", "THIS", "THEY", "OTHER"].includes(tag)) {
      const leadsOn = words.slice(at + 2).some((word) => word === "to" || word === "that");
      const empty = tag === "IT" && tags.slice(at + 1, at + 3).includes("EASY") && leadsOn;
      const place = empty ? "empty" : `${Math.min(before, 3)}${tag === "THIS" && tags[at - 1] === "W" ? "n" : ""}`;
      yield* ["pointer", tag, words[at]].map((name) => `${name}@${place}`);
    }
    if ([...TOPIC, "WORK", "FAULT", "GEN"].includes(tag)) before += 1;
  }
}
