// The exported index, fetched a shard at a time. export/shards.py writes it.
import { slice, sum } from "./text.js";

const UNIT_KINDS = ["prose", "code", "header", "row"];

/** From how many members each group has: each member's group, and where each group starts. @param {number[]} counts */
export function grouped(counts) {
  const starts = [0];
  for (const count of counts) starts.push(starts[starts.length - 1] + count);
  const of = new Int32Array(starts[counts.length]);
  counts.forEach((_, group) => of.fill(group, starts[group], starts[group + 1]));
  return { of, starts };
}

/** @param {string} text */
export function crc32(text) {
  let crc = -1;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit += 1) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** @param {(name: string) => Promise<any>} load */
export async function openStore(load) {
  /** @type {Map<string, Promise<any>>} */
  const files = new Map();
  /** @param {string} name */
  function file(name) {
    const known = files.get(name) ?? load(`${name}.json`);
    files.set(name, known);
    return known;
  }

  /** @type {[Layout, Rules]} */
  const [layout, rules] = await Promise.all([file("layout"), file("rules")]);
  const [sections, pages, shards] = [layout.passagesOfSections, layout.sectionsOfPages, layout.passagesOfShards].map(grouped);
  const pageOf = sections.of.map((section) => pages.of[section]);
  const topics = grouped(layout.sectionsOfTopics);
  const topicOf = sections.of.map((section) => topics.of[section]);
  const topicLengths = layout.sectionsOfTopics.map(() => 0);
  layout.lengths.forEach((length, passage) => (topicLengths[topicOf[passage]] += length));

  /** @param {number} number @returns {Promise<Passage>} */
  async function passage(number) {
    const [at, own] = [shards.of[number], sections.of[number]];
    const shard = await file(`passages/${at}`);
    const [page, url, title, heading, trail, substance, changelog, legacy, above = ""] = shard.sections[own];
    const [text, start, end, header, units, traits] = shard.passages[number - shards.starts[at]];
    const offset = number === sections.starts[own] ? 0 : start;
    const section = { number: own, page, url, title, heading, trail, substance, changelog, legacy, above };
    return { section, start, end, header, units, traits, text, markdown: slice(text, start - offset, end - offset) };
  }

  return {
    rules,
    file,
    rehearsed: layout.rehearsed,
    lengths: layout.lengths,
    topicLengths,
    meanLength: sum(layout.lengths) / layout.lengths.length || 1,
    meanTopicLength: sum(topicLengths) / topicLengths.length || 1,
    sectionOf: sections.of,
    pageOf,
    topicOf,
    sectionStarts: sections.starts,
    pageStarts: pages.starts,
    passage,

    /** @param {{passage: number}[]} hits */
    sections: (hits) => Promise.all(hits.map(async (hit) => (await passage(hit.passage)).section)),

    /** Each page's name, address, language and version. @returns {Promise<string[][]>} */
    pages: () => file("pages"),

    /** Each page's title. @returns {Promise<string[]>} */
    titles: () => file("titles"),

    /** The docs' words of a length, the commonest first, or the English stems of a first letter. @param {string} key @returns {Promise<string[]>} */
    words: async (key) => (await file(`words/${key}`)).split(" "),

    /** How often each passage that holds the term does. With the `mark` "?", each rehearsed question. @param {string} term */
    async postings(term, mark = "") {
      const shard = await file(`terms/${crc32(term) % layout.termShards}`);
      /** @type {Map<number, number>} */
      const repeats = new Map();
      let holder = 0;
      for (const number of Object.hasOwn(shard, mark + term) ? shard[mark + term] : []) {
        if (number < 0) repeats.set(holder, -number);
        else repeats.set((holder += number), 1);
      }
      return repeats;
    },

    /** A whole section, and the units that a quote of it is made of. @param {number} number @returns {Promise<Whole>} */
    async whole(number) {
      const [first, after] = sections.starts.slice(number, number + 2);
      const parts = await Promise.all(Array.from({ length: after - first }, (_, at) => passage(first + at)));
      const packed = parts.flatMap((part) => part.units);
      const units = [];
      for (let [at, end] = [0, 0]; at < packed.length; at += 3) {
        const start = end + packed[at + 1];
        units.push({ kind: UNIT_KINDS[packed[at]], start, end: (end = start + packed[at + 2]) });
      }
      const letters = [...parts.map((part) => part.text).join("")];
      return { units, length: letters.length, cut: (start, end) => letters.slice(start, end).join("") };
    },
  };
}
