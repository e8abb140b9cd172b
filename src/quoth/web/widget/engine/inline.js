// CommonMark's inlines, as a tree. Raw HTML stays text, and an image becomes its description.

const TOKEN =
  /\\([!-/:-@[-`{-~])|(\\\n| {2,}\n| ?\n)[ \t]*|(`+)(?!`)([^]*?[^`])\3(?!`)|<([a-z][a-z\d+.-]{1,31}:[^\s<>]*|[\w.+-]+@[\w.-]+)>|(&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,31});)|`+|\*+|_+|~~|!?\[|[^]/gi;
const TARGET = /\(\s*(?:<([^<>\n]*)>|((?:\\.|[^\s()\\]|\([^\s()]*\))*))(?:\s+(?:"(?:\\.|[^"\\])*"|'[^']*'))?\s*\)/y;
const SAFE_ADDRESS = /^(?:https?:|mailto:|[^:]*(?:[/?#]|$))/i;
const DEEPEST = 50;

/** A run of `*`, `_` or `~` that may open emphasis, at its place among the nodes. @typedef {{at: number, run: string, left: number, closes: boolean}} Opener */

/** @param {string} text */
export function parseInline(text) {
  /** @type {(Tree | string)[]} */
  const nodes = [];
  /** @type {Opener[]} */
  const openers = [];
  /** @type {number[]} */
  const brackets = [];
  const tokens = new RegExp(TOKEN);

  for (let match; (match = tokens.exec(text)); ) {
    const [token, escaped, lineEnd, , code, address, entity] = match;
    const floor = brackets.at(-1) ?? -1;
    if (escaped) nodes.push(escaped);
    else if (lineEnd) nodes.push(/^ ?\n/.test(lineEnd) ? "\n" : { tag: "br", children: [] });
    else if (code) nodes.push({ tag: "code", children: [code.replaceAll("\n", " ").replace(/^ (?=.*\S)(.+) $/, "$1")] });
    else if (address) nodes.push(SAFE_ADDRESS.test(address) ? { tag: "a", href: address.includes(":") ? address : `mailto:${address}`, children: [address] } : token);
    else if (entity) nodes.push({ tag: "entity", children: [entity] });
    else if (/^(?:[*_]|~~)/.test(token)) emphasise(nodes, openers, floor, token, text[match.index - 1], text[tokens.lastIndex]);
    else if (token.endsWith("[")) brackets.push(nodes.push(token) - 1);
    else if (token === "]" && brackets.length) {
      brackets.pop();
      TARGET.lastIndex = tokens.lastIndex;
      const target = TARGET.exec(text);
      const href = (target?.[1] ?? target?.[2] ?? "").replace(/\\([!-/:-@[-`{-~])/g, "$1").replaceAll("&amp;", "&");
      if (!target || !SAFE_ADDRESS.test(href.trim()) || brackets.length > DEEPEST) nodes.push(token);
      else {
        const [opening, ...children] = nodes.splice(floor);
        nodes.push(opening === "[" ? { tag: "a", href, children } : { tag: "", children });
        while ((openers.at(-1)?.at ?? -1) > floor) openers.pop();
        tokens.lastIndex = TARGET.lastIndex;
      }
    } else nodes.push(token);
  }
  return nodes;
}

/** Closes what the run can close above `floor`, and leaves the rest of it as text that may open. @param {(Tree | string)[]} nodes @param {Opener[]} openers @param {number} floor @param {string} run */
function emphasise(nodes, openers, floor, run, before = " ", after = " ") {
  const isMark = (/** @type {string} */ letter) => /[\p{P}\p{S}]/u.test(letter);
  /** @param {string} inner @param {string} outer */
  const flanks = (inner, outer) => /\S/.test(inner) && (!isMark(inner) || /\s/.test(outer) || isMark(outer));
  const [left, right] = [flanks(after, before), flanks(before, after)];
  const opens = left && (run[0] !== "_" || !right || isMark(before));
  const closes = right && (run[0] !== "_" || !left || isMark(after));
  // CommonMark's rule of three, which keeps *a**b**c* from closing early.
  const clashes = (/** @type {Opener} */ other) => (opens || other.closes) && (other.run.length + run.length) % 3 === 0 && run.length % 3 > 0;
  let rest = run.length;
  while (closes && rest) {
    const place = openers.findLastIndex((other) => other.at > floor && other.run[0] === run[0] && !clashes(other));
    if (place < 0) break;
    const opener = openers[place];
    const used = Math.min(2, rest, opener.left);
    nodes.push({ tag: run === "~~" ? "s" : used === 2 ? "strong" : "em", children: nodes.splice(opener.at + 1) });
    nodes[opener.at] = run[0].repeat((opener.left -= used));
    openers.length = place + Number(opener.left > 0);
    rest -= used;
  }
  if (!rest) return;
  if (opens && openers.length < DEEPEST && rest < DEEPEST) openers.push({ at: nodes.length, run, left: rest, closes });
  nodes.push(run[0].repeat(rest));
}
