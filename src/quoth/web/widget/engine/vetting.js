// What the browser does to a model's draft: it settles the citations and links, and marks code that isn't the docs'.
// Both the HTML and the Markdown are written from the settled tree, so nothing in the draft passes through as markup.
import { parse } from "./blocks.js";
import { escapeMarks, render, target } from "./html.js";
import { unquote } from "./scope.js";
import { source } from "./citing.js";
import { distinct } from "./text.js";

const CITATION = /( ?)[[【]\^?([1-9][0-9]{0,2}(?: ?[,;–-] ?[1-9][0-9]{0,2}){0,20})[\]】]/g;
const SUBSCRIPT = /(?<![\w.$/À-ɏ])([A-Za-z_$][\w$]*(?:\.\w+|\([^()\s]*\)|\[[^[\]\s]*\]){0,8}\[\d+\])/;
const ADDRESS = /((?:(?:https?|ftp):\/\/|www\.|mailto:|xmpp:)[^\s<>"`，。]*[^\s<>"`，。.,;:!?')\]*_~]|(?<![\w.+-])[\w.+-]{1,200}@[\w-]{1,100}(?:\.[\w-]{1,100})+)/i;
const HIDDEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;
/** @type {Record<string, string>} */
const EMPHASIS = { strong: "**", em: "*", s: "~~" };

/** @typedef {(Tree | string)[]} Nodes */

/** @param {Nodes} nodes @returns {string} */
const textOf = (nodes) => nodes.map((node) => (typeof node === "string" ? node : textOf(node.children))).join("");
/** @param {Nodes} nodes @returns {Tree[]} */
const descendants = (nodes) => nodes.flatMap((node) => (typeof node === "string" ? [] : [node, ...descendants(node.children)]));
/** @param {string} code */
const codeLines = (code) => `\n${code.trim().replace(/\s*\n\s*/g, "\n")}\n`;

/** Neighbouring texts as one, since they will be read as one. @param {Nodes} nodes */
function merged(nodes) {
  /** @type {Nodes} */
  const found = [];
  for (const node of nodes) {
    if (typeof node === "string" && typeof found.at(-1) === "string") found[found.length - 1] += node;
    else found.push(node);
  }
  return found;
}

/** Changes each text outside code and links, and each link or block of code. @param {Nodes} nodes @param {(node: Tree | string) => Nodes} change @returns {Nodes} */
function changed(nodes, change) {
  return merged(nodes).flatMap((node) => {
    if (typeof node === "string" || ["a", "pre", "code"].includes(node.tag)) return change(node);
    const children = changed(node.children, change);
    return node.tag && node.tag !== "entity" ? { ...node, children } : children;
  });
}

/** "1, 3-5" as numbers. @param {string} listed */
function numbers(listed) {
  return listed.split(/[,;]/).flatMap((part) => {
    const ends = part.split(/[–-]/).map(Number);
    const span = ends[ends.length - 1] - ends[0];
    return span > 0 && span < 10 ? Array.from({ length: span + 1 }, (_, at) => ends[0] + at) : ends;
  });
}

/**
 * Makes code of `argv[2]`. It is told from "every night[2]" by the passages, which index that name too, or by the
 * draft, whose citations follow a space. @param {Nodes} nodes @param {Shown[]} shown
 */
function withSubscripts(nodes, shown) {
  let spaced = false;
  changed(nodes, (node) => {
    spaced ||= typeof node === "string" && [...node.matchAll(CITATION)].some(([, space]) => space);
    return [];
  });
  const indexed = new Set(shown.flatMap(({ text }) => text.match(/\w+(?=\\?\[(?!\^))/g) ?? []));
  /** @param {string} found */
  const isCode = (found) => spaced || indexed.has(found.match(/\w+(?=\[)/)?.[0] ?? "");
  return changed(nodes, (node) =>
    typeof node === "string" ? node.split(SUBSCRIPT).map((part, at) => (at % 2 && isCode(part) ? { tag: "code", children: [part] } : part)) : [node],
  );
}

/** Nothing, if the draft cites no passage that was shown. @param {Store} store @param {string} draft @param {Shown[]} shown @param {Say} say */
export async function vet(store, draft, shown, say) {
  /** @type {number[]} */
  const order = [];
  let invented = false;
  let unlinked = false;

  /** @param {number} number @returns {Nodes} */
  function cite(number) {
    invented ||= number > shown.length;
    if (number > shown.length) return [];
    const place = order.indexOf(number) + 1 || order.push(number);
    return [{ tag: "a", source: place, href: shown[number - 1].section.url, children: [`[${place}]`] }];
  }

  // A citation that the model made a link of is a citation all the same.
  const flat = changed(parse(draft.replace(HIDDEN, "")), (node) => {
    const words = textOf([node]);
    if (typeof node === "string" || node.tag !== "a") return [node];
    return /^\d{1,3}$/.test(words) ? [`[${words}]`] : words.search(CITATION) < 0 ? [{ ...node, children: [words] }] : [words];
  });
  const withCitations = changed(withSubscripts(flat, shown), (node) => {
    if (typeof node !== "string") return [node];
    return node.split(CITATION).flatMap((part, at, parts) => {
      const marks = at % 3 === 2 ? distinct(numbers(part)).flatMap(cite) : [];
      return at % 3 ? (marks.length ? [parts[at - 1], ...marks] : []) : [part];
    });
  });
  if (!order.length) return undefined;

  const cited = order.map((number) => shown[number - 1]);
  const theirs = descendants(cited.flatMap((passage) => parse(passage.text)));
  const allowed = await allowedLinks(store, cited, theirs, descendants(withCitations));
  const theirCode = theirs.filter(({ tag }) => tag === "pre" || tag === "code").map((node) => codeLines(textOf([node])));
  const linked = changed(withCitations, (node) => {
    if (typeof node === "string" || node.source || node.tag === "code") return [node];
    if (node.tag === "pre") {
      const own = { ...node, language: /^[A-Za-z][\w+#-]{0,19}$/.exec(node.language ?? "")?.[0] };
      const verbatim = theirCode.some((code) => code.includes(codeLines(textOf([node]))));
      return verbatim ? [own] : [{ tag: "p", children: [{ tag: "em", children: [say("own_code")] }] }, own];
    }
    const href = allowed(node.href ?? "");
    unlinked ||= !href;
    return href ? [{ ...node, href }] : node.children;
  });
  // An address in the text becomes code, which nothing links. What is left of "[[9]7]" must not pass for a citation.
  const settled = changed(linked, (node) =>
    typeof node === "string" ? node.replace(CITATION, "$1($2)").split(ADDRESS).map((part, at) => (at % 2 ? { tag: "code", children: [part] } : part)) : [node],
  );
  return {
    text: asBlocks(settled),
    html: render(settled),
    sources: cited.map(({ section, whole, spans }) => source(section, whole.cut(...spans[spans.length - 1]))),
    // Code that isn't the docs' is marked, which is no check of it.
    checks: ["citations", "links"].map((name) => ({ name, passed: true })),
    notices: [...(invented ? [say("citations_dropped")] : []), ...(unlinked ? [say("links_dropped")] : [])],
  };
}

/** From the model's address to one that stands in a cited passage, or the index's own for a page. @param {Store} store @param {Shown[]} cited @param {Tree[]} theirs @param {Tree[]} drafted */
async function allowedLinks(store, cited, theirs, drafted) {
  const spelled = cited.flatMap((passage) => passage.text.split(ADDRESS).filter((part, at) => at % 2 && /^https?:/i.test(part)));
  const standing = new Set([...theirs.map((node) => node.href), ...spelled, ...cited.map(({ section }) => section.url)]);
  const key = (/** @type {string} */ address) => unquote(address.split("#")[0]).replace(/\/+$/, "");
  const pages = drafted.some(({ href }) => href && !standing.has(href)) ? await store.pages() : [];
  return (/** @type {string} */ address) =>
    standing.has(address) ? address : key(address) && pages.find(([name, url]) => [key(name), key(url)].includes(key(address)))?.[1];
}

/** @param {string} code @param {number} least */
const ticks = (code, least) => "`".repeat(Math.max(least, ...(code.match(/`+/g) ?? []).map((run) => run.length + 1)));

/** @param {Nodes} nodes @returns {string} */
const asBlocks = (nodes) => /** @type {Tree[]} */ (nodes).map(asBlock).join("\n\n");

/** @param {Tree} node */
function asBlock({ tag, children, language = "", start = 1 }) {
  const inner = /** @type {Tree[]} */ (children);
  if (tag === "pre") return `${ticks(textOf(children), 3)}${language}\n${textOf(children)}${ticks(textOf(children), 3)}`;
  if (tag === "blockquote") return asBlocks(children).replace(/^/gm, "> ");
  if (tag === "ul" || tag === "ol") {
    const marks = inner.map((_, at) => (tag === "ul" ? "- " : `${start + at}. `));
    return inner.map((item, at) => marks[at] + asBlocks(item.children).replace(/\n(?=.)/g, `\n${" ".repeat(marks[at].length)}`)).join("\n");
  }
  if (tag !== "table") return asInline(children).trim().replace(/^(\d{1,9}(?=[.)](?: |$))|(?=[-+#=:]))/, "$1\\");
  const rows = descendants(children).filter((node) => node.tag === "tr");
  const cells = rows.map((row) => /** @type {Tree[]} */ (row.children).map((cell) => asInline(cell.children).replace(/(?<!\\)\|/g, "\\|")));
  return cells.toSpliced(1, 0, cells[0].map(() => "---")).map((row) => `| ${row.join(" | ")} |`).join("\n");
}

/** Keeps two harmless neighbours from making markup together, as "!" and a link would make an image. @param {Nodes} nodes @returns {string} */
function asInline(nodes) {
  let written = "";
  for (const node of merged(nodes)) {
    const words = textOf([node]).replace(/[\n\t]/g, " ");
    if (typeof node === "string") written += (written.endsWith("]") && /^[(:]/.test(node) ? "\\" : "") + escapeMarks(words);
    else if (node.tag === "code") written += `${written.endsWith("`") ? " " : ""}${ticks(words, 1)}${words.includes("`") ? ` ${words} ` : words}${ticks(words, 1)}`;
    else if (node.tag === "a") written = written.replace(/!$/, "\\!") + (node.source ? words : `[${escapeMarks(words)}](${target(node.href ?? "").replaceAll("&", "\\&")})`);
    else written += node.tag === "br" ? " " : EMPHASIS[node.tag] + asInline(node.children) + EMPHASIS[node.tag];
  }
  return written;
}
