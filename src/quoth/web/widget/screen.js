// Pasted credentials and bare greetings. This is understand/screen.py again, on the same data, and a test holds them equal.

const WIDE_SPACE = /[\u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]/g;
const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
const CAMEL_CASE = /^(?:[A-Z]{0,5}[a-z]{2,20}(?![a-z])[0-9]{0,3}){1,12}$/;
const MARKED = /[A-Za-z].*[0-9]|[0-9@#$%^&*!+].*[A-Za-z]|^[0-9]{6,}$|^(?:[a-z]{3,}-){3}/;
const SOCIAL_WORD = /[\u0e00-\u0e7f\u3040-\u9fff👋🙏👍]|[^ \u0e00-\u0e7f\u3040-\u9fff👋🙏👍]+/gu;
const JUDGED_CHARS = 200;
const LONGEST_SOCIAL = 200;

/** @param {string} text @param {RegExp} pattern */
const count = (text, pattern) => text.match(pattern)?.length ?? 0;
/** @param {string} text */
const vowelShare = (text) => count(text, /[aeiouy]/gi) / text.length;

/** Whether a machine drew the value. @param {string} value */
function isGenerated(value) {
  const shortest = count(value, /[a-z0-9][A-Z]/g) >= 3 ? 1 : 8;
  const body = (value.match(/[A-Za-z0-9]+/g) ?? []).filter((part) => part.length >= shortest).join("");
  if (body.length < 12 || (CAMEL_CASE.test(body) && vowelShare(body) >= 0.25)) return false;
  const switches = count(body, /\d(?=\D)|\D(?=\d)|[a-z](?=[A-Z])/g);
  return switches >= 0.25 * body.length || vowelShare(body) <= 0.25 || (body.length >= 20 && switches >= 5);
}

/** Words without case, accents or stretched letters. @param {string} text */
function socialWords(text) {
  const plain = text.replace(/['’]|[:;]-?[DP]|<3/g, "").normalize("NFKD").toLowerCase();
  const kept = plain.replace(/\p{M}/gu, "").replace(/[^\p{L}\p{N}👋🙏👍]/gu, " ");
  return [...(kept.replace(/(.)\1+/gu, "$1").match(SOCIAL_WORD) ?? [])];
}

/** @param {string} pattern */
const compile = (pattern, flags = "") => new RegExp(pattern, `u${flags}`);

/** @param {ScreenData} data */
export function createScreen(data) {
  const token = compile(`(?<![\\w-])(?:${data.tokens.join("|")})`, "g");
  const rules = data.rules.map((rule) => ({ test: rule.value, pattern: compile(rule.pattern, "gd") }));
  const [harmlessName, placeholder, reference, ordinary] = [data.harmless_name, data.placeholder, data.reference, data.ordinary]
    .map((pattern) => compile(pattern))
    .map((pattern) => (/** @type {string} */ text) => pattern.test(text.toLowerCase()));
  const phrases = new Map(
    Object.entries(data.social).flatMap(([kind, all]) => all.split("|").map((phrase) => [socialWords(phrase).join(" "), kind])),
  );

  /** @type {Record<ScreenData["rules"][0]["value"], (value: string) => boolean>} */
  const tests = {
    encoded: (value) => !reference(value) && (UUID.exec(value)?.[0] === value || isGenerated(value)),
    random: (value) => !UUID.test(value) && tests.encoded(value),
    literal: (value) => [...value].length >= 5 && !reference(value) && !ordinary(value),
    strong: (value) =>
      [...value].length >= 6 && tests.literal(value) && (MARKED.test(value) || (/^[\0-\x7f]*$/.test(value) && isGenerated(value))),
  };

  /** @param {string} original @returns {Generator<[number, number]>} */
  function* secretSpans(original) {
    const text = original.replace(WIDE_SPACE, " ");
    for (const { 0: found, index } of text.matchAll(token)) {
      const upper = /[A-Z]/.test(found) && !/[a-z]/.test(found);
      if (!placeholder(found) && (upper || isGenerated(found))) yield [index, index + found.length];
    }
    // The dotted capital I is the only letter that grows when lowered, which would shift every offset after it.
    const lowered = text.replaceAll("İ", "I").toLowerCase();
    for (const { test, pattern } of rules) {
      for (const { index, indices } of lowered.matchAll(pattern)) {
        let [start, end] = indices?.[1] ?? [0, 0];
        while (end > start && ".,;:?)}".includes(text[end - 1])) end -= 1;
        const judged = [...text.slice(start, end)].slice(0, JUDGED_CHARS).join("");
        if (test === "random" && harmlessName(lowered.slice(Math.max(0, index - 16), index))) continue;
        if (!placeholder(judged) && tests[test](judged)) yield [start, end];
      }
    }
  }

  return {
    /** @param {string} text */
    holdsCredential: (text) => !secretSpans(text).next().done,

    /** The text with each secret replaced by `[redacted]`. @param {string} text */
    redact(text) {
      let [kept, done] = ["", 0];
      for (const [start, end] of [...secretSpans(text)].sort((a, b) => a[0] - b[0] || a[1] - b[1])) {
        if (start >= done) kept += `${text.slice(done, start)}[redacted]`;
        done = Math.max(done, end);
      }
      return kept + text.slice(done);
    },

    /** What the message is, if it is nothing but pleasantries. @param {string} text */
    socialKind(text) {
      if ([...text].length > LONGEST_SOCIAL) return null;
      const words = socialWords(text);
      const kinds = new Set();
      while (words.length) {
        let size = words.length;
        while (size && !phrases.has(words.slice(0, size).join(" "))) size -= 1;
        if (!size) return null;
        kinds.add(phrases.get(words.splice(0, size).join(" ")));
      }
      return ["farewell", "thanks", "greeting"].find((kind) => kinds.has(kind)) ?? null;
    },
  };
}
