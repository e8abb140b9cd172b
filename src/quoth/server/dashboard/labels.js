// The buttons that turn a logged turn into a case. A second click takes the label off.
import { get, post } from "./api.js";
import { h, part } from "./dom.js";

const VERDICTS = { "not-covered": "Not in the docs", "off-topic": "Off topic", escalate: "Needs more than a quote" };

/** @param {import("./rows.js").Logged} turn @param {import("./rows.js").Board} board */
export function labels(turn, { attempt }) {
  const pages = new Set([...turn.sources, ...turn.closest].slice(0, 1).map(({ page }) => page));
  const group = h("div", { class: "labels", role: "group", "aria-label": "What should have happened", "data-turn": turn.id });
  const field = h("input", { list: "pages", required: true, "aria-label": "The page that answers it", placeholder: "guides/start.md", input: suggest });
  const form = h("form", { hidden: true, submit }, field, h("button", {}, "Label"));

  /** @param {string} verdict @param {string} [page] @param {boolean} [off] */
  async function send(verdict, page, off) {
    const detail = await post("label", { id: turn.id, verdict: off ? null : verdict, pages: page ? [page] : [] });
    // The same turn may stand for a gap and be in the list of turns.
    for (const twin of document.querySelectorAll(`[data-turn="${turn.id}"]`)) twin.dispatchEvent(new CustomEvent("labelled", { detail }));
    [...group.querySelectorAll("button")].find((own) => own.value === (page ?? verdict))?.focus();
  }

  /** @param {string} text @param {string} verdict @param {string} [page] */
  function button(text, verdict, page) {
    const held = page ? Boolean(turn.pages?.includes(page)) : verdict === verdictOf(turn);
    const click = () => attempt(() => send(verdict, page, held));
    return h("button", { value: page ?? verdict, "aria-pressed": String(held), click }, text);
  }

  function suggest() {
    attempt(async () => {
      const found = /** @type {{pages: string[]}} */ (await get("pages", { text: field.value }));
      part("pages").replaceChildren(...found.pages.map((value) => h("option", { value })));
    });
  }

  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    attempt(() => send("answer", field.value.trim()));
  }

  function choose() {
    form.hidden = !form.hidden;
    field.focus();
    suggest();
  }

  function show() {
    for (const page of turn.pages ?? []) pages.add(page);
    form.hidden = true;
    group.replaceChildren(
      ...[...pages].map((page) => button(`Answer is in ${page}`, "answer", page)),
      h("button", { click: choose }, pages.size ? "In another page…" : "In a page…"),
      form,
      ...Object.entries(VERDICTS).map(([verdict, text]) => button(text, verdict)),
    );
  }

  group.addEventListener("labelled", (event) => (Object.assign(turn, /** @type {CustomEvent} */ (event).detail), show()));
  show();
  return group;
}

/** @param {import("./rows.js").Logged} turn */
const verdictOf = ({ expect, kind }) => (expect === "decline" ? (kind === "off-topic" ? kind : "not-covered") : expect);
