// A model's answer through the owner's proxy: answers/written/writer.py, drafting.py and reading.py, with one call a turn.
import { excerptOf, markdownOf } from "./excerpt.js";
import { pathOf } from "./features.js";
import { declined } from "./templates.js";
import { filled, slice, sum } from "./text.js";
import { vet } from "./vetting.js";

const MOST_PASSAGES = 8;
const BEST_CHARS = 2000;
const OTHER_CHARS = 1100;
const EARLIER_CHARS = 600;
const LONGEST_DRAFT = 20_000;
const FRAMING_TOKENS = 16;
const FRAMING = /<(?=\||\s*\/?\s*(?:passage|question|selection|conversation|draft|evidence|titles|faults)\b)/gi;
const NOT_COVERED = /[*`]{0,2}\bNOT\\?_COVERED\b/;
const PARTIAL = /[*`]{0,2}\b(?:PARTIAL|NOT\\?_COVERED)[*`.]{0,3}$/;
/** Hundredths of a token for a byte, as in llm/tokens.py. @type {[RegExp, number][]} */
const COSTS = [[/[a-z]/, 25], [/ /, 12], [/[A-Z]/, 75], [/[!-/:-~]/, 90], [/[\x80-\xff]/, 55], [/[^]/, 100]];

/** Text between tags that it can't close. @param {string} tag @param {string} text */
const asData = (tag, text) => text && `<${tag}>\n${text.replace(FRAMING, "‹")}\n</${tag.split(" ")[0]}>`;

/** @param {string} text */
function tokens(text) {
  const cost = (/** @type {number} */ byte) => COSTS.find(([kind]) => kind.test(String.fromCharCode(byte)))?.[1] ?? 0;
  return 1 + Math.ceil(sum(Array.from(new TextEncoder().encode(text), cost)) / 100);
}

/** @param {Engine} engine @param {Writing} rules @param {Admitted} turn @param {Judged} judged @param {Answer} unaided The answer with no model. @param {AbortSignal} signal @param {string} unchecked The notice of what wasn't checked. @returns {Promise<Answer>} */
export async function write(engine, rules, turn, { found, verdict }, unaided, signal, unchecked) {
  /** @type {Say} */
  const say = (key, values) => filled(rules.strings[key], values);
  const giveUp = (/** @type {string} */ reason, notice = "no_model") => ({ ...unaided, ...(unaided.outcome === "pointed" && { reason }), notices: [say(notice)] });

  const asked = [asData("selection", turn.selection), asData("question", turn.question)];
  const room = rules.promptTokens - FRAMING_TOKENS - sum([rules.prompt, ...asked].map(tokens));
  const shown = await readPassages(engine, found, Math.min(rules.passageTokens, room));
  if (!shown.length) return giveUp("prompt_too_long");
  const framed = shown.map((passage) => passage.framed);
  const { history, whole } = trimmed(turn.history, Math.min(rules.historyTokens, room - FRAMING_TOKENS - sum(framed.map(tokens))));
  const told = whole ? [] : [say("history_trimmed")];

  let reply;
  try {
    reply = await complete(rules, [...framed, asData("conversation", history), ...asked].filter(Boolean).join("\n"), signal);
  } catch (error) {
    signal.throwIfAborted();
    console.warn("Quoth:", error);
    return giveUp(/** @type {Error} */ (error).name === "TimeoutError" ? "model_timeout" : "model_failed");
  }
  if (!reply || reply.length > LONGEST_DRAFT) return giveUp("incomplete");
  const [draft, refusal] = [reply.replace(PARTIAL, ""), reply.search(NOT_COVERED)];
  if (refusal === 0 || (refusal > 0 && !draft.includes("["))) return { ...(await declined(engine, found, turn)), notices: told };
  const vetted = await vet(engine.store, draft, shown, say);
  if (!vetted) return giveUp("unsupported", "withdrawn");
  const reason = verdict.reason === "not_covered" ? "weak_match" : (verdict.reason ?? "too_long_to_quote");
  return { outcome: "written", reason, partial: draft !== reply, ...vetted, notices: [...told, ...vetted.notices, unchecked] };
}

/** The best passages that fit. Nothing else of the docs reaches the model, or can be cited. @param {Engine} engine @param {Found} found @param {number} left Tokens. */
async function readPassages(engine, { hits, worth }, left) {
  const best = hits.slice(0, 2 * MOST_PASSAGES);
  const passages = await Promise.all(best.map((hit) => engine.store.passage(hit.passage)));
  /** @type {Shown[]} */
  const shown = [];
  for (const [at, hit] of best.entries()) {
    const { start, end } = passages[at];
    const room = Math.min(shown.length ? OTHER_CHARS : BEST_CHARS, 2 * left);
    const taken = shown.flatMap(({ section, spans }) => (section.number === hit.number ? spans.slice(-1) : []));
    if (shown.length === MOST_PASSAGES || taken.some(([before, after]) => before <= start && end <= after)) continue;
    const excerpt = await excerptOf(engine, hit, worth, room, shown);
    // Code that is too long to quote whole can still be read in part.
    if (!excerpt.spans.length && !taken.length && end - start <= room) excerpt.spans = [[start, end]];
    const text = excerpt.spans.length ? markdownOf(excerpt) : "";
    const framed = asData(`passage ${shown.length + 1}`, `# ${pathOf(excerpt.section).join(" › ")}\n\n${text}`);
    if (!text || tokens(framed) > left) continue;
    left -= tokens(framed);
    shown.push({ ...excerpt, text, framed });
  }
  return shown;
}

/** The latest messages. Their citations go, since those numbers now mean other passages. @param {Ask["history"]} messages @param {number} left Tokens. */
function trimmed(messages, left) {
  const kept = [];
  let whole = true;
  for (const { role, content } of messages.toReversed()) {
    const text = role === "assistant" ? content.replace(/ ?(?<![\w`])\[\d{1,3}\](?!\()/g, "") : content;
    const line = `${role}: ${slice(text, 0, EARLIER_CHARS)}`;
    left -= tokens(line);
    whole &&= left >= 0 && line.endsWith(text);
    if (left < 0) break;
    kept.unshift(line);
  }
  return { history: kept.join("\n"), whole };
}

/** The model's text, or "" if it was cut off. @param {Writing} rules @param {string} content @param {AbortSignal} stopped @returns {Promise<string>} */
async function complete({ address, model, prompt, replyTokens, seconds }, content, stopped) {
  const signal = AbortSignal.any([stopped, AbortSignal.timeout(Math.ceil(seconds * 1000))]);
  const messages = [{ role: "system", content: prompt }, { role: "user", content }];
  /** @param {object} options */
  function post(options) {
    const body = JSON.stringify({ model, messages, ...options });
    return fetch(address, { method: "POST", headers: { "Content-Type": "application/json" }, body, signal });
  }
  let response = await post({ max_tokens: replyTokens });
  // Reasoning models refuse that option.
  if ([400, 422].includes(response.status)) response = await post({ max_completion_tokens: replyTokens });
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  const [{ message, finish_reason: ending }] = (await response.json()).choices;
  if (/length|content_filter|error|abort/.test(ending)) return "";
  const parts = [message.content ?? ""].flat().map((part) => (typeof part === "string" ? part : part.type === "text" ? part.text : ""));
  return parts.join("").replace(/^[^]*<\/think>|<think>[^]*/g, "").trim();
}
