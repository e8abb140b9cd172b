// A page of the docs, shown from the index where there is no site to link to. Loaded when first needed.
import { fill, h } from "./dom.js";
import { prose } from "./prose.js";

/** Fills `pane`, unless `signal` says that the reader has moved on. @param {HTMLElement} pane @param {string} address @param {Context} context @param {AbortSignal} signal */
export async function showPage(pane, address, context, signal) {
  const { page, title, sections } = await context.backend.page(address, signal);
  signal.throwIfAborted();
  /** @type {Context} */
  const within = { ...context, resolve: (url) => context.resolve(typeof url === "string" && url[0] === "#" ? { page: page + url, url: "" } : url) };
  const top = context.form === "page" ? 2 : 3;
  /** @param {number} level @param {string} text */
  const heading = (level, text) => h(/** @type {"h2"} */ (`h${Math.min(level, 6)}`), { tabindex: -1, dir: "auto" }, text);
  const name = heading(top, title);
  const parts = sections.map((section) =>
    h("div", { class: "section" }, section.heading && heading(top + 1 + section.depth, section.heading), prose(section.html, within)),
  );
  fill(pane, name, ...parts);

  const anchor = new URLSearchParams(`at=${address.split("#")[1]?.replace(/[+&]/g, encodeURIComponent) ?? ""}`).get("at");
  const at = sections.findIndex((section) => anchor && section.anchor === anchor && section.heading);
  parts[at]?.classList.add("wanted");
  const landing = /** @type {HTMLElement} */ (parts[at]?.firstChild ?? name);
  pane.scrollTop = at < 0 ? 0 : landing.offsetTop - 16;
  landing.focus({ preventScroll: true });
}
