// An answer's HTML, rebuilt from an allowlist. No node of the parsed document ever reaches the page.
import { h } from "./dom.js";

const KEPT = /^(p|br|hr|em|strong|s|del|code|pre|kbd|mark|sub|sup|blockquote|ul|ol|li|table|thead|tbody|tr|th|td)$/;
const DROPPED = /^(script|style|template|noscript|iframe|object|svg|math)$/;

/** @type {HtmlPolicy | undefined} */
let policy;

/** @param {string} html @param {Context} context */
export function sanitize(html, context) {
  policy ??= window.trustedTypes?.createPolicy("quoth", { createHTML: (text) => text });
  const parsed = new DOMParser().parseFromString(policy?.createHTML(html) ?? html, "text/html");
  return h("div", { class: "prose", dir: "auto" }, ...rebuildChildren(parsed.body, context));
}

/** A link if the address leads anywhere, and else its words. @param {Place} url @param {Context} context @param {(Node | string)[]} words */
export function link(url, context, ...words) {
  const href = context.resolve(url);
  if (!href) return h("span", { class: "unlinked", title: typeof url === "string" && url }, ...words);
  // Only the panel follows the reader to the next page, and only on this site.
  const stays = context.form === "panel" && new URL(href).origin === location.origin;
  return h("a", { href, target: !stays && "_blank", rel: "noopener" }, ...words);
}

/** @param {Node} parent @param {Context} context @returns {(Node | string)[]} */
function rebuildChildren(parent, context) {
  return [...parent.childNodes].flatMap((node) => {
    if (node instanceof Text) return node.data;
    return node instanceof Element && !DROPPED.test(node.localName) ? rebuild(node, context) : [];
  });
}

/** @param {Element} element @param {Context} context */
function rebuild(element, context) {
  const tag = element.localName;
  const children = rebuildChildren(element, context);
  const number = (/** @type {string} */ name) => element.getAttribute(name)?.match(/^\d{1,9}$/)?.[0];
  if (element.matches("a.quoth-cite") && number("data-source")) return h("span", { "data-source": number("data-source") });
  if (tag === "a") return link(element.getAttribute("href") ?? "", context, ...children);
  // A heading from the docs has no place in the outline of the page that the chat is on.
  if (/^h[1-6]$/.test(tag)) return h("p", {}, h("strong", {}, ...children));
  if (!KEPT.test(tag)) return children;
  const language = element.className.match(/^language-([\w+#-]{1,20})$/)?.[1];
  return h(/** @type {"p"} */ (tag), { start: tag === "ol" && number("start"), "data-language": language }, ...children);
}
