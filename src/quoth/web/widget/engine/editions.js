// search/editions.py and version_mentions.py: one version of the docs, and one language of each page.
import { pagesIn, urlPath } from "./scope.js";
import { words } from "./terms.js";
import { chunks, distinct } from "./text.js";

const MENTION =
  /(?<![\w./=`"'-])(?:(?<marked>v|version +v?)?(?<number>\d{1,9}(?:\.(?:\d{1,9}|x)){0,3})|(?<channel>next|dev|nightly|canary|beta) +(?:version|docs))(?![\w/%`-]|\.\w)/gi;

/** @param {string} version */
const numbers = (version) => /\d{1,9}(?:\.\d{1,9})*/.exec(version)?.[0].split(".").map(Number) ?? [];
/** An address as its host, if it has one, and the parts of its path. @param {string} url */
const stepsOf = (url) => [/^(?:[a-z][\w+.-]*:)?\/\/([^/?#]*)/i.exec(url)?.[1].toLowerCase() ?? "", ...urlPath(url).split("/")].filter((step) => step && step !== ".");

/** Narrows the turn's scope to one edition. @param {Engine} engine @param {SiteEditions} site @param {Admitted} turn @param {{pages: Awaited<ReturnType<typeof pagesIn>>, question: string, context: string}} given */
export async function chooseEdition(engine, site, { scope, page = "" }, { pages: inside, question, context }) {
  const { store } = engine;
  let pages = site.versionOf.map((_, at) => !inside || inside[at]);
  const here = await locate(store, site, page);
  const texts = [question, context];
  const mentions = await Promise.all(texts.map((text) => findMention(engine, site, text)));
  const present = () => distinct(site.versionOf.filter((_, at) => pages[at])).sort((a, b) => a - b);
  if (!scope.some((entry) => entry.startsWith("version:"))) {
    const [held, chosen] = [present(), new Map()];
    for (const at of [...(mentions.find(Boolean)?.versions ?? []), ...here.versions, ...held]) {
      if (at >= 0 && held.includes(at) && !chosen.has(site.versions[at].series)) chosen.set(site.versions[at].series, at);
    }
    const versionName = new RegExp(`^(?:${site.versionName})$`, "i");
    const named = await pagesIn(store, scope.filter((entry) => entry.split(/[/:]/).some((part) => versionName.test(part))));
    const kept = [-1, ...chosen.values()];
    pages = pages.map((is, at) => is && (kept.includes(site.versionOf[at]) || Boolean(named?.[at])));
  }
  if (site.copies.length && !scope.some((entry) => entry.startsWith("lang:"))) {
    const [language, untranslated] = [here.language ?? (await languageOf(engine, site, question)), new Set(site.untranslated)];
    for (const copies of site.copies) {
      const held = copies.filter((copy) => pages[copy]);
      const best = held.slice(1).find((copy) => site.languageOf[copy] === language && !untranslated.has(copy)) ?? held[0];
      for (const copy of held) pages[copy] = site.languageOf[copy] === site.languageOf[best];
    }
  }
  const left = present();
  const [asked, before] = mentions.map((mention, at) => (mention?.versions.some((version) => left.includes(version)) ? mention.rest : texts[at]));
  return { pages, question: asked, context: before };
}

/** A page's version and the current one, if they differ. @param {SiteEditions} site @param {number} page */
export function superseded({ versions, versionOf }, page) {
  const own = versions[versionOf[page]];
  return own && !own.current ? { version: own.name, current: versions.filter(({ series }) => series === own.series)[0].name } : undefined;
}

/** @param {Store} store @param {string} term */
const holders = async (store, term) => distinct([...(await store.postings(term)).keys()].map((passage) => store.pageOf[passage]));

/** @param {Engine} engine @param {SiteEditions} site @param {string} question */
async function languageOf({ store, terms, stopwords, isEnglish }, site, question) {
  const english = site.languages.map((tag) => tag.split("-")[0] === "en");
  const seemsEnglish = isEnglish(question);
  if (seemsEnglish && words(question).some((word) => stopwords.has(word))) return Math.max(0, english.indexOf(true));
  const held = await Promise.all(distinct(terms(question)).map((term) => holders(store, term)));
  const votes = english.map((is, at) => 2 * held.filter((pages) => pages.some((page) => site.languageOf[page] === at)).length - Number(is && !seemsEnglish));
  return votes.indexOf(Math.max(...votes));
}

/** The versions and the language that an address tells. @param {Store} store @param {SiteEditions} site @param {string} address */
async function locate(store, site, address) {
  const steps = stepsOf(address.trim());
  if (!steps.length) return { versions: [], language: undefined };
  const urls = (await store.pages()).map(([, url]) => url);
  const order = [...urls.keys()].sort((a, b) => site.versionOf[a] - site.versionOf[b] || site.languageOf[a] - site.languageOf[b]).reverse();
  const known = new Map(order.flatMap((at) => [urls[at], urlPath(urls[at])].map((form) => [stepsOf(form).join("/"), at])));
  const start = steps.findIndex((_, at) => known.has(steps.slice(at).join("/")));
  const [above, page] = start < 0 ? [steps, undefined] : [steps.slice(0, start), known.get(steps.slice(start).join("/"))];
  const versions = [...site.versions.keys()].filter((at) => site.versions[at].aliases.some((alias) => above.includes(alias)));
  const language = above.map((step) => site.languages.indexOf(step.toLowerCase().replaceAll("_", "-"))).find((at) => at >= 0);
  return page === undefined ? { versions, language } : { versions: [...versions, site.versionOf[page]], language: language ?? site.languageOf[page] };
}

/** The one version that a question names, and the question without it. @param {Engine} engine @param {SiteEditions} site @param {string} question */
async function findMention({ store, terms, stopwords }, site, question) {
  const [within, across, nouns] = [site.words.within, site.words.across, site.words.nouns].map(chunks);
  const isHistory = new RegExp(site.words.history, "i").test(question);
  const mentions = [];
  for (const match of question.matchAll(MENTION)) {
    const { marked, number, channel } = match.groups ?? {};
    const isMarked = Boolean(marked || channel || /x$/i.test(match[0]));
    const versions = [...site.versions.keys()].filter((at) => {
      if (channel) return site.versions[at].aliases.includes(channel.toLowerCase());
      const [said, own] = [numbers(number), numbers(site.versions[at].name)];
      const isAlike = own.length > 0 && said.slice(0, own.length).every((part, place) => part === own[place]);
      return isAlike && (isMarked || (said.length > 1 && (own.length > 1 || !said.slice(1).some(Boolean))));
    });
    if (!versions.length) continue;
    const [before, after] = [chunks(question.slice(0, match.index)), question.slice(match.index + match[0].length)];
    const previous = before.at(-1) ?? "";
    const [term] = stopwords.has(previous.toLowerCase()) ? [] : terms(previous);
    const hasProduct = Boolean(term) && 2 * (await holders(store, term)).length > site.versionOf.length;
    const lead = hasProduct || previous === "the" ? before.slice(0, -1) : before;
    const [last, word] = [lead.at(-1) ?? "", /^ *([A-Za-z]*)/.exec(after)?.[1] ?? ""].map((text) => text.toLowerCase());
    const isGoal = last === "to" && isHistory;
    if (across.includes(last) && !isGoal) continue;
    const isPlaced = !lead.length || within.includes(last) || last.endsWith("(") || (hasProduct && /^\p{Lu}/u.test(previous));
    const isCounting = lead.length && word && !stopwords.has(word) && !hasProduct;
    if (!(isGoal || isMarked || nouns.includes(word) || (isPlaced && !isCounting))) continue;
    const rest = (within.includes(last) ? lead.slice(0, -1) : before).join(" ") + (nouns.includes(word) ? after.replace(/^ +/, "").slice(word.length) : after);
    mentions.push({ versions, rest: rest.replace(/^[ ,:]+|[ ,:]+$/g, "") });
  }
  const [first] = mentions;
  if (!first || mentions.some(({ versions }) => `${versions}` !== `${first.versions}`)) return undefined;
  return isHistory || !/[^ ?.!]/.test(first.rest) ? { ...first, rest: question } : first;
}
