// An answer, drawn so that each outcome looks like what it is.
import { fill, h, icon } from "./dom.js";
import { nameOf } from "./links.js";
import { framePassages } from "./pointed.js";
import { copyButton, prose } from "./prose.js";
import { link } from "./sanitize.js";

/** @type {Partial<Record<Answer["outcome"], "quote" | "spark" | "pulse">>} */
const MARKS = { quoted: "quote", written: "spark", fetched: "pulse" };

/**
 * `spoken` is what a screen reader hears of it, and `copy` is there if it is worth copying.
 * @param {Answer} answer @param {Context} context @param {(question: string) => void} ask
 */
export function renderAnswer(answer, context, ask) {
  const { say } = context;
  const { outcome, sources = [], notices = [], checks = [] } = answer;
  const mark = MARKS[outcome];
  const body = answer.html ? prose(answer.html, context) : h("div", { class: "prose" }, h("p", {}, answer.text));
  if (outcome === "quoted") frameQuotes(body, sources, context);
  if (outcome === "pointed" && sources[0]?.html) framePassages(body, sources, context);
  const spoken = `${mark ? `${say(outcome)}. ` : ""}${spokenText(body)}`;
  const byModel = outcome === "written" || outcome === "fetched";
  const passages = byModel ? sources.map((source, at) => passage(source, at + 1, context)) : [];
  citeFrom(body, passages, context);

  const notes = [...(answer.partial && !spoken.includes(say("partial")) ? [say("partial")] : []), ...notices];
  const element = h(
    "div",
    { class: "answer", part: "answer", "data-outcome": outcome },
    mark && h("p", { class: "kind" }, icon(mark), say(outcome)),
    outcome === "blocked" && icon("shield"),
    body,
    passages.length > 0 && h("div", { class: "sources", role: "group", "aria-label": say("sources") }, ...passages),
    byModel && checkList(checks, say),
    ...notes.map((note) => h("p", { class: "note", dir: "auto" }, note)),
    outcome !== "blocked" && chips(say("choices"), answer.choices, ask, "choices"),
    outcome !== "quoted" && chips(say("suggestions"), answer.suggestions, ask, "suggestions"),
  );
  // A guide's summary is lines that start with a bold label, and may come with any outcome.
  const worthCopying = mark || sources.length > 0 || body.querySelector(":scope > p > strong:first-child");
  return { element, spoken, copy: worthCopying && copyButton("copy", copied(answer, body, context), context) };
}

/** @param {string} name @param {string[] | undefined} questions @param {(question: string) => void} ask @param {string} kind */
export function chips(name, questions, ask, kind) {
  if (!questions?.length) return undefined;
  return h(
    "div",
    { class: `chips ${kind}`, role: "group", "aria-label": name },
    h("p", { "aria-hidden": "true" }, name),
    ...questions.map((question) => h("button", { class: "chip", dir: "auto", click: () => ask(question) }, question)),
  );
}

/** Of the closest passages, only the best is read out. @param {HTMLElement} body */
function spokenText(body) {
  const parts = body.querySelectorAll(":scope > :not(.passages), .passage:first-child > :not(button)");
  return [...parts].map((part) => part.textContent).join("\n");
}

/** Each link line becomes the head of a card that holds the excerpts under it. @param {HTMLElement} body @param {Source[]} sources @param {Context} context */
function frameQuotes(body, sources, context) {
  /** @type {HTMLElement | undefined} */
  let card;
  for (const block of [...body.children]) {
    const isQuote = block.localName === "blockquote";
    if (isQuote ? !card : block.nextElementSibling?.localName === "blockquote") block.before((card = h("div", { class: "card" })));
    else if (!isQuote) card = undefined;
    card?.append(block);
  }
  // A source with no address, such as an API operation, is named in plain text.
  for (const head of body.querySelectorAll(".card > p:not(:has(a))")) {
    const source = sources.find((each) => head.textContent.includes(nameOf(each)));
    if (!source) continue;
    const [before, after] = head.textContent.split(nameOf(source));
    fill(head, before, link(source, context, nameOf(source)), after);
  }
  // "Not what I needed" takes the place of the line that closes a quote.
  [...body.querySelectorAll(".card + p")].at(-1)?.remove();
}

/** @param {Source} source @param {number} number @param {Context} context */
function passage(source, number, context) {
  const name = [h("span", { class: "number" }, String(number)), h("span", { dir: "auto" }, nameOf(source))];
  const onward = context.resolve(source) && h("p", {}, link(source, context, context.say("open")));
  const words = source.html ? prose(source.html, context) : source.quote && h("p", {}, source.quote);
  if (!words && !onward) return h("div", { class: "source" }, h("p", {}, ...name));
  return h("details", { class: "source" }, h("summary", {}, ...name), h("div", {}, words && h("blockquote", {}, words), onward));
}

/** @param {HTMLElement} body @param {HTMLElement[]} passages @param {Context} context */
function citeFrom(body, passages, context) {
  for (const place of body.querySelectorAll("[data-source]")) {
    const number = Number(place.getAttribute("data-source"));
    const cited = passages[number - 1];
    const click = () => {
      cited.toggleAttribute("open", true);
      cited.querySelector("summary")?.focus({ preventScroll: true });
      cited.scrollIntoView({ block: "nearest" });
    };
    const label = context.say("citation", { number });
    place.replaceWith(cited ? h("button", { class: "number", "aria-label": label, click }, String(number)) : "");
  }
}

/** @param {NonNullable<Answer["checks"]>} checks @param {Say} say */
function checkList(checks, say) {
  // A step with no string, such as a rewrite, vouches for nothing and is the owner's business.
  const shown = checks.map(({ name, passed }) => ({ check: say(`check_${name}`), passed })).filter(({ check }) => check);
  const names = new Set(shown.map(({ check, passed }) => (passed ? check : say("checked_and_failed", { check }))));
  const clean = shown.every((check) => check.passed);
  const text = say("checked", { checks: [...names].join(", ") });
  return names.size > 0 && h("p", { class: `note checks ${clean ? "clean" : ""}` }, icon(clean ? "check" : "info"), text);
}

/** The answer as text, with addresses that work wherever it is pasted. @param {Answer} answer @param {HTMLElement} body @param {Context} context */
function copied({ outcome, text, sources = [] }, body, context) {
  const places = sources.map((source) => context.resolve(source) || nameOf(source));
  if (outcome === "written" || outcome === "fetched") return [text, places.map((place, at) => `[${at + 1}] ${place}`).join("\n")].join("\n\n").trim();
  const quotes = [...sources.map((source) => source.quote), ...new Set(places)];
  const [first, ...others] = body.querySelectorAll(".card, .passages");
  const blocks = [...body.children].filter((block) => !others.includes(block));
  return blocks.flatMap((block) => (block === first ? quotes : [block.textContent, block.querySelector("a")?.href].join(" ").trim())).join("\n\n");
}
