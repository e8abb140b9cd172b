// The closest passages, for an answer that isn't vouched for: the best in full, and excerpts that open in place.
import { fill, h, icon } from "./dom.js";
import { nameOf } from "./links.js";
import { prose } from "./prose.js";
import { link } from "./sanitize.js";

/** Draws the sources in place of the answer's link lines and quotes. What it says around them stays. @param {HTMLElement} body @param {Source[]} sources @param {Context} context */
export function framePassages(body, sources, context) {
  const blocks = [...body.children];
  const tags = blocks.map((block) => block.localName);
  const start = tags.indexOf("blockquote") - 1;
  if (start < 0) return;
  const lead = blocks[start - 1];
  lead?.replaceWith(h("p", { class: "lead" }, icon("search"), h("span", {}, ...lead.childNodes)));
  blocks[start].before(renderPassages(sources, context));
  for (const block of blocks.slice(start, tags.lastIndexOf("blockquote") + 1)) block.remove();
}

/** @param {Source[]} sources @param {Context} context */
function renderPassages(sources, context) {
  const passages = sources.map((source, at) => {
    const name = nameOf(source);
    const samePage = sources[at - 1]?.page === source.page;
    const words = h("div", { tabindex: -1 }, prose(source.html, context));
    return h(
      "div",
      { class: "passage", role: "group", "aria-label": name },
      h("p", { dir: "auto" }, link(source, context, samePage && source.heading ? nameOf({ ...source, title: "" }) : name)),
      words,
      source.context_html && expander(source.html, source.context_html, words, context),
    );
  });
  return h("div", { class: "passages" }, ...passages);
}

/** @param {string} excerpt @param {string} whole @param {HTMLElement} words @param {Context} context */
function expander(excerpt, whole, words, context) {
  const button = h("button", { class: "more", "aria-expanded": "false", click }, context.say("more"));
  function click() {
    const open = button.ariaExpanded === "false";
    button.ariaExpanded = String(open);
    fill(button, context.say(open ? "less" : "more"));
    fill(words, prose(open ? whole : excerpt, context));
    // The new text stands before the button, where a screen reader would not come to it.
    if (open) words.focus({ preventScroll: true });
    else button.scrollIntoView({ block: "nearest" });
  }
  return button;
}
