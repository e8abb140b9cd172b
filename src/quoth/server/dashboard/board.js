// What all parts of the page share.
import { token } from "./api.js";
import { h, part } from "./dom.js";

export const board = { days: "7", docsUrl: "", keepsReplies: true };

export const period = (days = board.days) => ({ days, zone: String(-new Date().getTimezoneOffset()) });

/** Runs what the owner asked for, and says so if it fails. @param {() => Promise<unknown>} work */
export async function attempt(work) {
  part("fault").textContent = "";
  try {
    await work();
  } catch (error) {
    const { message, status } = /** @type {Error & {status?: number}} */ (error);
    if (status === 401) token.forget();
    if (status === 401 || part("board").hidden) askForToken(message);
    else part("fault").textContent = message;
  }
}

export function askForToken(message = "") {
  part("board").hidden = true;
  part("sign-in").hidden = false;
  part("refused").textContent = message;
  part("token").focus();
}

/** A list of rows, with its note and its button for more. */
export class List {
  /** @param {string} id */
  constructor(id) {
    this.rows = part(id);
    this.note = part(`${id}-note`);
    this.more = part(`more-${id}`);
  }

  /** Whether the owner is at work in it, so that its rows must stay as they are. */
  get isInUse() {
    return this.rows.contains(document.activeElement) || Boolean(this.rows.querySelector("details[open]"));
  }

  clear(note = "") {
    this.rows.replaceChildren();
    this.more.hidden = true;
    this.note.textContent = note;
  }

  /** Loads it. A failure leaves its cause, and no row of an earlier load. @param {() => Promise<unknown>} work */
  async load(work) {
    try {
      await work();
    } catch (error) {
      if (!this.isInUse) this.clear();
      const again = h("button", { click: () => (this.focusTitle(), attempt(() => this.load(work))) }, "Try again");
      this.note.replaceChildren(`This list could not be loaded. ${/** @type {Error} */ (error).message} `, again);
      if (/** @type {{status?: number}} */ (error).status === 401) throw error;
    }
  }

  focusTitle() {
    this.rows.closest("section")?.querySelector("h2")?.focus();
  }

  /** Adds rows. Those that the owner asked for take the focus. @param {HTMLElement[]} rows @param {(() => unknown) | false} next */
  add(rows, next) {
    const wasAskedFor = this.rows.childElementCount > 0;
    this.rows.append(...rows);
    if (wasAskedFor) rows.length ? rows[0].focus() : this.focusTitle();
    this.more.hidden = !next;
    this.more.onclick = next || null;
  }

  /** @template Item @param {Item[]} items @param {(item: Item) => HTMLElement} row @param {number} atOnce */
  show(items, row, atOnce, note = "") {
    /** @param {number} from @returns {void} */
    const add = (from) => this.add(items.slice(from, from + atOnce).map(row), from + atOnce < items.length && (() => add(from + atOnce)));
    this.clear(note);
    add(0);
  }
}
