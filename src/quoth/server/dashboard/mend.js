// Saying what should have happened. A button only ever sets, so a second click changes nothing, and Undo has its own.
import { get, post } from "./api.js";
import { attempt } from "./board.js";
import { h, whole } from "./dom.js";
import { nameOf, opening, place, prose, shortened } from "./pieces.js";
import { VERDICTS, verdictOf } from "./words.js";

/** @import {Label, Place, Section, Wording} from "./types.js" */

const TYPING_MS = 250;
const SECTIONS_AT_FIRST = 4;
const SEARCH_CHARS = 500;
const BUTTON_CHARS = 40;

/** Calls back when a question's label changes, wherever on the page that was done. @param {HTMLElement} element @param {string} wording @param {(label: Label | null) => void} show */
export function following(element, wording, show) {
  element.dataset.wording = wording;
  element.addEventListener("labelled", (event) => show(/** @type {CustomEvent} */ (event).detail));
  return element;
}

/** @param {Wording[]} wordings @param {string | null} verdict @param {Section[]} sections */
async function send(wordings, verdict, sections) {
  const named = sections.map(({ page, url, heading, digest }) => ({ page, url, heading, digest }));
  /** @type {{labels: Label[]}} */
  const { labels } = await post("label", { ids: wordings.map(({ id }) => id), verdict, sections: named });
  for (const { wording } of wordings) {
    const detail = labels.find((label) => label.wording === wording) ?? null;
    for (const twin of document.querySelectorAll(`[data-wording="${wording}"]`)) twin.dispatchEvent(new CustomEvent("labelled", { detail }));
  }
  document.dispatchEvent(new Event("relabelled"));
  return labels[0] ?? null;
}

/** @param {Label | null} label */
export const inForce = (label) => label?.sections.filter(({ state }) => state === "current") ?? [];

/** What a label says, in a line. @param {Label} label @returns {import("./dom.js").Child[]} */
function said(label) {
  if (label.expect !== "answer") return [h("b", {}, "Labelled: "), VERDICTS[verdictOf(label)]];
  if (!label.sections.length) return [h("b", {}, "Labelled: "), `the answer is in ${label.pages.join(", ")}. Name its section to have it quoted.`];
  const lapsed = label.sections.filter(({ state }) => state !== "current");
  const isUnquoted = inForce(label).length > 0 && label.now && label.now.outcome !== "quoted";
  return [
    inForce(label).length > 0 && h("b", { class: "good" }, "Mended: "),
    ...inForce(label).flatMap((section, at) => [at > 0 && ", ", place(section)]),
    isUnquoted && h("span", { class: "bad" }, " It is too long to quote, so readers get it as the first passage."),
    ...lapsed.map((section) => h("span", { class: "bad" }, ` ${nameOf(section)} ${section.state === "gone" ? "is gone" : "has changed"}, so this mend no longer quotes it.`)),
  ];
}

/** A question's label, kept up to date. @param {{wording: string, label: Label | null}} holder */
export function labelLine(holder) {
  const line = h("p", { class: "said" });
  /** @param {Label | null} label */
  const show = (label) => line.replaceChildren(h("span", {}, ...((holder.label = label) ? said(label) : [])));
  show(holder.label);
  return following(line, holder.wording, show);
}

/** The controls for one question, or for the wordings of a gap. @param {Wording[]} all @param {Label | null} label @param {Place[]} shown */
export function mendPanel(all, label, shown = []) {
  const wordings = all.filter(({ follow_up }) => !follow_up);
  if (!wordings.length) {
    return h("p", { class: "muted" }, "This is a follow-up, and the log doesn't keep what it followed. So it can't be mended, or become a case.");
  }
  const ticked = new Set(wordings.filter(({ alike }) => alike !== false));
  const status = h("div", { class: "status", role: "status", tabindex: "-1" });
  const field = h("input", { type: "search", maxlength: String(SEARCH_CHARS), "aria-label": "Find a section", placeholder: "Find a section by its title or text", input: typed });
  const results = h("ul", { class: "sections" });
  const more = h("button", { hidden: true, click: showAll }, "More sections");
  const verdicts = Object.entries(VERDICTS).map(([value, text]) => h("button", { value, click: () => change(value, () => []) }, text));
  /** @type {Map<HTMLElement, Section>} */
  const buttons = new Map();
  let typing = 0;
  // One at a time, so that each change builds on the one before.
  let sending = Promise.resolve();

  /** @param {string | null} verdict @param {() => Section[]} sections @param {Wording[]} [only] */
  function change(verdict, sections, only) {
    const work = async () => {
      if (!(only ?? [...ticked]).length) throw new Error("Tick at least one wording.");
      const named = sections();
      const stored = await send(only ?? [...ticked], verdict === "answer" && !named.length ? null : verdict, named);
      if (!only) show(stored);
      if (document.activeElement === document.body) status.focus();
    };
    sending = sending.then(() => attempt(work));
  }

  /** @param {Section} one @param {Section} other */
  const same = (one, other) => one.digest === other.digest && one.page === other.page && one.heading === other.heading;

  /** @param {Label | null} latest */
  function show(latest) {
    label = latest;
    const named = inForce(label);
    const removers = named.map((section) =>
      h("button", { click: () => change("answer", () => inForce(label).filter((own) => !same(own, section))) }, `Remove ${shortened(section.heading || section.title, BUTTON_CHARS)}`),
    );
    const undo = h("button", { click: () => change(null, () => []) }, "Undo");
    status.replaceChildren(...(label ? [h("p", {}, ...said(label)), ...(named.length > 1 ? removers : []), undo] : []));
    for (const button of verdicts) button.ariaPressed = String(label !== null && verdictOf(label) === button.value);
    for (const [button, section] of buttons) button.ariaPressed = String(named.some((own) => same(own, section)));
  }

  /** @param {Section} section @param {number} at */
  function result(section, at) {
    const add = () => (inForce(label).some((own) => same(own, section)) ? inForce(label) : [...inForce(label), section]);
    const button = h("button", { "aria-label": `This section answers it: ${nameOf(section)}`, click: () => change("answer", add) }, "This section answers it");
    const wasShown = shown.some(({ url, heading }) => url === section.url && heading === section.heading);
    const about = [section.page, section.version, wasShown && "in the reply"].filter(Boolean).join(" · ");
    buttons.set(button, section);
    const text = opening(`Read it · ${about}`, () => [prose(section.html ?? "", nameOf(section))]);
    return h("li", { hidden: at >= SECTIONS_AT_FIRST, tabindex: "-1" }, h("p", {}, place(section)), button, text);
  }

  async function search() {
    const text = field.value.trim();
    /** @type {{sections: Section[]}} */
    const { sections } = await get("sections", { text: text || [...wordings[0].question].slice(0, SEARCH_CHARS).join("") }, field);
    const changed = text ? [] : (label?.sections.flatMap(({ today }) => today ?? []) ?? []);
    const found = [...changed, ...sections.filter((section) => !changed.some((own) => same(own, section)))];
    buttons.clear();
    results.replaceChildren(...(found.length ? found.map(result) : [h("li", { class: "muted" }, "No section has these words.")]));
    more.hidden = found.length <= SECTIONS_AT_FIRST;
    show(label);
  }

  function typed() {
    clearTimeout(typing);
    typing = setTimeout(() => attempt(search), TYPING_MS);
  }

  function showAll() {
    const hidden = /** @type {HTMLElement[]} */ ([...results.querySelectorAll(":scope > [hidden]")]);
    for (const item of hidden) item.hidden = false;
    hidden[0].focus();
    more.hidden = true;
  }

  /** Once there is a label, a tick gives it to that wording, and takes it off again. @param {Wording} wording */
  function tickBox(wording) {
    const box = h("input", { type: "checkbox", checked: ticked.has(wording) });
    box.onchange = () => {
      ticked[box.checked ? "add" : "delete"](wording);
      if (label) change(box.checked ? verdictOf(label) : null, () => inForce(label), [wording]);
    };
    return h("label", {}, box, h("bdi", {}, shortened(wording.question)), (wording.count ?? 0) > 1 && h("span", { class: "muted" }, `${whole(wording.count ?? 0)}×`));
  }

  const panel = h(
    "div",
    { class: "mend" },
    h("h3", {}, "What should have happened?"),
    all.length > 1 && h("fieldset", {}, h("legend", {}, "For these wordings. Untick any that asks something else."), ...wordings.map(tickBox)),
    field,
    results,
    more,
    h("div", { class: "verdicts", role: "group", "aria-label": "No section answers it" }, h("span", { class: "muted" }, "Or:"), ...verdicts),
    status,
  );
  show(label);
  attempt(search);
  return following(panel, wordings[0].wording, (latest) => ticked.has(wordings[0]) && show(latest));
}
