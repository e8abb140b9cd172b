// CommonMark's blocks and pipe tables, as a tree. A whole Markdown library would be a sixth of all that a reader fetches.
import { parseInline } from "./inline.js";

const DEEPEST = 20;
const FENCE = /^( {0,3})(`{3,}(?!.*`)|~{3,})\s*(\S*)/;
const HEADING = /^ {0,3}(#{1,6})(?:[ \t]+|$)(.*)/;
const RULE = /^ {0,3}([-*_])(?:[ \t]*\1){2,}[ \t]*$/;
const UNDERLINE = /^ {0,3}(=+|-+)[ \t]*$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^ {0,3}(\d{0,9})((?<=\d)[.)]|(?<!\d)[-+*])(?:[ \t]{1,4}(?=\S)|[ \t]|$)/;
const FIRST_ITEM = /^ {0,3}(?:[-+*]|1[.)])[ \t]+\S/;
const INDENTED = /^(?: {4}|\t)/;

/** @param {string} line @param {number} most */
const outdent = (line, most) => line.slice(Math.min(most, line.search(/[^ ]|$/)));
/** @param {string} line */
const cells = (line) => line.trim().replace(/^\||(?<!\\)\|$/g, "").split(/(?<!\\)\|/).map((cell) => cell.trim().replaceAll("\\|", "|"));
/** @param {string} line */
const opensBlock = (line) => [FENCE, HEADING, RULE, QUOTE, FIRST_ITEM].some((pattern) => pattern.test(line));
/** @param {string[]} lines @param {number} at @param {(line: string, at: number) => unknown} test */
function until(lines, at, test) {
  while (at < lines.length && !test(lines[at], at)) at += 1;
  return at;
}

/** @param {string[]} lines @param {number} at */
function opensTable(lines, at) {
  const rule = cells(lines[at + 1] ?? "");
  return lines[at].includes("|") && rule.every((cell) => /^:?-+:?$/.test(cell)) && rule.length === cells(lines[at]).length;
}

/** Whether the line goes on a paragraph without its container's mark. @param {string[]} held @param {string} line */
function isLazy(held, line) {
  const last = held[held.length - 1];
  return line.trim() && last.trim() && !opensBlock(line) && !ITEM.test(line) && ![FENCE, HEADING, /^\s*\|/].some((other) => other.test(last));
}

/** @param {string} markdown */
export const parse = (markdown) => parseBlocks(markdown.split(/\r\n?|\n/), 0);

/** @param {string[]} lines @param {number} depth */
function parseBlocks(lines, depth) {
  /** @type {Tree[]} */
  const found = [];
  for (let at = 0; at < lines.length; ) {
    const start = until(lines, at, (line) => line.trim());
    if (start === lines.length) break;
    const [block, end] = code(lines, start) ?? (depth < DEEPEST ? container(lines, start, depth + 1) : undefined) ?? leaf(lines, start);
    found.push({ ...block, apart: found.length > 0 && !lines[start - 1].trim() });
    at = end;
  }
  return found;
}

/** @param {string[]} lines @param {number} at @returns {[Tree, number] | undefined} */
function code(lines, at) {
  const [, indent, fence, language] = FENCE.exec(lines[at]) ?? [];
  if (fence) {
    const closing = new RegExp(`^ {0,3}${fence}+[ \\t]*$`);
    const end = until(lines, at + 1, (line) => closing.test(line));
    return [{ tag: "pre", language, children: lines.slice(at + 1, end).map((line) => `${outdent(line, indent.length)}\n`) }, end + 1];
  }
  if (!INDENTED.test(lines[at])) return undefined;
  let end = until(lines, at, (line) => line.trim() && !INDENTED.test(line));
  while (!lines[end - 1].trim()) end -= 1;
  return [{ tag: "pre", children: lines.slice(at, end).map((line) => `${line.replace(/^(?: {1,4}|\t)/, "")}\n`) }, end];
}

/** @param {string[]} lines @param {number} at @param {number} depth @returns {[Tree, number] | undefined} */
function container(lines, at, depth) {
  if (QUOTE.test(lines[at])) {
    /** @type {string[]} */
    const held = [];
    while (at < lines.length && (QUOTE.test(lines[at]) || isLazy(held, lines[at]))) held.push(lines[at++].replace(QUOTE, ""));
    return [{ tag: "blockquote", children: parseBlocks(held, depth) }, at];
  }
  const itemAt = (/** @type {number} */ line) => (RULE.test(lines[line]) ? null : ITEM.exec(lines[line] ?? ""));
  const opening = itemAt(at);
  if (!opening) return undefined;
  const children = [];
  let loose = false;
  for (let item; (item = itemAt(at)) && item[2] === opening[2]; ) {
    loose ||= children.length > 0 && !lines[at - 1].trim();
    const width = item[0].trim() === lines[at].trim() ? item[0].trimEnd().length + 1 : item[0].length;
    const held = [lines[at++].slice(item[0].length)];
    const inside = (/** @type {string} */ line) => !line.trim() || line.search(/[^ ]/) >= width || isLazy(held, line);
    while (at < lines.length && inside(lines[at])) held.push(outdent(lines[at++], width));
    const blocks = parseBlocks(held, depth);
    loose ||= blocks.some((block) => block.apart);
    children.push({ tag: "li", children: blocks });
  }
  return [{ tag: opening[1] ? "ol" : "ul", start: Number(opening[1] || 1), loose, children }, at];
}

/** @param {string[]} lines @param {number} at @returns {[Tree, number]} */
function leaf(lines, at) {
  const [, level, title] = HEADING.exec(lines[at]) ?? [];
  if (level) return [{ tag: `h${level.length}`, children: parseInline(title.trim().replace(/(?:^| )#+$/, "")) }, at + 1];
  if (RULE.test(lines[at])) return [{ tag: "hr", children: [] }, at + 1];
  if (opensTable(lines, at)) {
    const end = until(lines, at + 2, (line) => !line.trim() || opensBlock(line));
    const columns = cells(lines[at]);
    /** @param {string[]} row @param {string} tag */
    const asRow = (row, tag) => ({ tag: "tr", children: columns.map((_, column) => ({ tag, children: parseInline(row[column] ?? "") })) });
    const body = lines.slice(at + 2, end).map((line) => asRow(cells(line), "td"));
    const head = { tag: "thead", children: [asRow(columns, "th")] };
    return [{ tag: "table", children: body.length ? [head, { tag: "tbody", children: body }] : [head] }, end];
  }
  const end = until(lines, at + 1, (line, next) => !line.trim() || opensBlock(line) || UNDERLINE.test(line) || opensTable(lines, next));
  const children = parseInline(lines.slice(at, end).join("\n").trim());
  const underline = UNDERLINE.exec(lines[end] ?? "")?.[1];
  return underline ? [{ tag: underline[0] === "=" ? "h1" : "h2", children }, end + 1] : [{ tag: "p", children }, end];
}
