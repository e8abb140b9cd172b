// The Snowball English stemmer, for lower-case words without apostrophes. A test holds it equal to PyStemmer.

/** "ending" is dropped, and "ending:other" replaced. @param {string} listed */
const table = (listed) => new Map(listed.split(" ").map((pair) => [pair.split(":")[0], pair.split(":")[1] ?? ""]));

const IRREGULAR = table("skis:ski skies:sky idly:idl gently:gentl ugly:ugli early:earli only:onli singly:singl");
const UNCHANGED = /^(?:.?.?|andes|atlas|bias|cosmos|howe|news|sky)$/;
const REGION = /^(?:arsen|commun|emerg|gener|inter|later|organ|past|univers|.*?[aeiouy][^aeiouy])/;
const SHORT = /(?:[^aeiouy][aeiouy][^aeiouywxY]|^[aeiouy][^aeiouy]|past)$/;
const SECOND = table(
  "tional:tion enci:ence anci:ance abli:able entli:ent izer:ize ization:ize ational:ate ation:ate ator:ate alism:al " +
    "aliti:al alli:al fulness:ful ousli:ous ousness:ous iveness:ive iviti:ive biliti:ble bli:ble ogist:og ogi:og " +
    "fulli:ful lessli:less li",
);
const THIRD = table("tional:tion ational:ate alize:al icate:ic iciti:ic ical:ic ful ness ative");
const FOURTH = table("al ance ence er ic able ible ant ement ment ent ism ate iti ous ive ize ion");
const ONLY_AFTER = table("ogi:l li:cdeghkmnrt ion:st");

/** @param {string} given */
export function stemEnglish(given) {
  if (UNCHANGED.test(given) || IRREGULAR.has(given)) return IRREGULAR.get(given) ?? given;
  let word = given.replace(/^y/, "Y").replace(/([aeiouy])y/g, "$1Y");
  const first = REGION.exec(word)?.[0].length ?? word.length;
  const second = first + (/^.*?[aeiouy][^aeiouy]/.exec(word.slice(first))?.[0].length ?? word.length);
  word = withoutTense(withoutPlural(word), first).replace(/(?<=.[^aeiouy])[yY]$/, "i");
  word = replaced(word, SECOND, first);
  word = replaced(word, THIRD, word.endsWith("ative") ? second : first);
  word = replaced(word, FOURTH, second);
  const rest = word.slice(0, -1);
  const silent = word.endsWith("e") && (rest.length >= second || (rest.length >= first && !SHORT.test(rest)));
  return (silent || (word.endsWith("ll") && rest.length >= second) ? rest : word).toLowerCase();
}

/** @param {string} word */
function withoutPlural(word) {
  if (word.endsWith("sses")) return word.slice(0, -2);
  if (/ie[ds]$/.test(word)) return word.slice(0, word.length > 4 ? -2 : -1);
  return /[aeiouy].*[^su]s$/.test(word) ? word.slice(0, -1) : word;
}

/** @param {string} word @param {number} region */
function withoutTense(word, region) {
  const [, rest = "", ending] = /^(.*?)(eedly|eed|edly|ed|ingly|ing)$/.exec(word) ?? [];
  if (ending?.startsWith("ee")) return rest.length >= region && !/^(?:succ|proc|exc)$/.test(rest) ? `${rest}ee` : word;
  if (ending === "ing" && /^[^aeiouy]y$/.test(rest)) return `${rest[0]}ie`;
  if (!/[aeiouy]/.test(rest) || /^(?:even|cann|inn|earr|herr|out)ing$/.test(word)) return word;
  if (/([bdfgmnprt])\1$/.test(rest)) return /^[aeo]..$/.test(rest) ? rest : rest.slice(0, -1);
  return /(?:at|bl|iz)$/.test(rest) || (rest.length === region && SHORT.test(rest)) ? `${rest}e` : rest;
}

/** Only the longest ending counts, and only if it lies in the region. @param {string} word @param {Map<string, string>} endings @param {number} region */
function replaced(word, endings, region) {
  let at = Math.max(0, word.length - 7);
  while (at < word.length && !endings.has(word.slice(at))) at += 1;
  const ending = word.slice(at);
  const allowed = ending && at >= region && (ONLY_AFTER.get(ending)?.includes(word[at - 1]) ?? true);
  return allowed ? word.slice(0, at) + endings.get(ending) : word;
}
