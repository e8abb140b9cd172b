// answers/sure_questions.py and search/pins.py: rehearsed questions that are sure to be quoted. Only a rehearsed site fetches it.
import { chooseExcerpts } from "./excerpt.js";
import { pagesIn } from "./scope.js";
import { crc32 } from "./store.js";
import { stem, words } from "./terms.js";
import { chunks, distinct } from "./text.js";

const SUGGESTIONS = 3;
const NEAR_SECTIONS = 6;

/** @param {string} text */
const keyOf = (text) => words(text).map(stem).join(" ");
/** @param {number} first @param {number} after */
const firstFew = (first, after) => Array.from({ length: Math.min(NEAR_SECTIONS, after - first) }, (_, at) => first + at);

/** @param {Omit<Engine, "sure">} engine @param {QuestionShards} layout @param {(name: string) => Promise<any>} load */
export function openSure(engine, layout, load) {
  const { store, rules, terms, isEnglish } = engine;
  /** @type {Map<string, Promise<any>>} */
  const files = new Map();
  /** @param {string} name */
  const file = (name) => files.get(name) ?? files.set(name, load(`${name}.json`)).get(name);
  /** @param {number} section @returns {Promise<[string, [string, number, number[]][]]>} */
  const offered = async (section) => (await file(`offered/${Math.floor(section / layout.sectionsInShard)}`))[section] ?? ["", []];

  /** @param {number[]} passages @param {boolean[]} [pages] */
  function onlyPassage(passages, pages) {
    const inside = passages.filter((passage) => !pages || pages[store.pageOf[passage]]);
    return distinct(inside.map((passage) => store.sectionOf[passage])).length === 1 ? inside[0] : undefined;
  }

  /** The pages that a question is answered from when it stands alone. @param {Admitted} turn @param {string} question */
  async function pagesFor(turn, question) {
    const pages = await pagesIn(store, turn.scope);
    if (!rules.editions) return pages;
    return (await (await import("./editions.js")).chooseEdition(engine, rules.editions, turn, { pages, question, context: "" })).pages;
  }

  /** @param {string} text */
  const ordinaryTerms = (text) => terms(chunks(text).filter((chunk, at) => !at || !/[A-Z0-9_]/.test(chunk)).join(" "));

  /** @param {string} message @param {string} question */
  function sameLanguage(message, question) {
    if (isEnglish(message)) return isEnglish(question);
    return !isEnglish(question) && ordinaryTerms(message).some((term) => ordinaryTerms(question).includes(term));
  }

  /** For each section that the reader hasn't met, its question that is most like the message. @param {Admitted} turn @param {number[]} sections @param {Set<number>} tried @param {string} text */
  async function* offers(turn, sections, tried, text) {
    const said = (/** @type {string} */ by) => turn.history.filter(({ role }) => role === by).map(({ content }) => content);
    const [asked, shown] = [[turn.question, ...said("user")].map(keyOf), [text, ...said("assistant")].join("\n")];
    const wanted = distinct(terms(turn.question));
    const shared = (/** @type {string} */ question) => wanted.filter((term) => terms(question).includes(term)).length;
    for (const section of sections) {
      if (tried.has(section)) continue;
      tried.add(section);
      const [linkStart, questions] = await offered(section);
      if (questions.some(([question]) => asked.includes(keyOf(question))) || shown.includes(linkStart)) continue;
      for (const [question, passage, passages] of [...questions].sort((a, b) => shared(b[0]) - shared(a[0]))) {
        if (!sameLanguage(turn.question, question) || onlyPassage(passages, await pagesFor(turn, question)) !== passage) continue;
        yield question;
        break;
      }
    }
  }

  /** @param {Hit[]} hits */
  const nearSections = (hits) => distinct(hits.map(({ number }) => number)).slice(0, NEAR_SECTIONS);

  return {
    /** The passage that a message is the rehearsed question of, if it is one section's alone. @param {Admitted} turn */
    async passageFor(turn) {
      const [key, wanted] = [keyOf(turn.question), terms(turn.question)];
      if (turn.selection || !wanted.length) return undefined;
      /** @type {[string, number][]} */
      const shard = await file(`asked/${crc32(key) % layout.askedShards}`);
      const same = shard.filter(([text]) => keyOf(text) === key && wanted.every((term) => terms(text).includes(term)));
      return same.length ? onlyPassage(same.map(([, passage]) => passage), await pagesFor(turn, turn.question)) : undefined;
    },

    /** If the question's words lead into a block that is too long to quote, the passage is quoted from its start. @param {Found} found @returns {Promise<Found>} */
    quotable: async (found) => ((await chooseExcerpts(engine, found)).length ? found : { ...found, worth: new Map() }),

    /** @param {Admitted} turn @param {Found} found @param {string} text The quote's. */
    async followUps(turn, { hits }, text) {
      const near = nearSections(hits);
      // Fetched together, and not one round trip after another.
      await Promise.all(near.slice(0, SUGGESTIONS + 1).map(offered));
      const questions = [];
      for await (const question of offers(turn, [...near, ...firstFew(near[0] + 1, store.pageStarts[hits[0].page + 1])], new Set(), text)) {
        if (questions.push(question) === SUGGESTIONS) break;
      }
      return questions;
    },

    /** A question in place of each suggestion that names a rehearsed page. @param {Admitted} turn @param {Found} found @param {string[]} names @param {string[]} byTitle */
    async inPlaceOf(turn, { hits }, names, byTitle) {
      const [pages, tried, suggestions] = [await store.pages(), new Set(), [...byTitle]];
      for (const [at, name] of names.entries()) {
        const page = pages.findIndex(([own]) => own === name);
        const [first, after] = store.pageStarts.slice(page, page + 2);
        const sections = [...nearSections(hits).filter((number) => first <= number && number < after), ...firstFew(first, after)];
        suggestions[at] = (await offers(turn, sections, tried, "").next()).value ?? byTitle[at];
      }
      return suggestions;
    },
  };
}
