// A turn's reply, as its reader saw it.
import { get } from "./api.js";
import { board } from "./board.js";
import { h } from "./dom.js";
import { place, prose } from "./pieces.js";

/** @param {import("./types.js").Logged} turn @param {string} title */
export function replyOf(turn, title) {
  const box = h("div", { class: "reply" }, h("h3", {}, title));
  if (!turn.reply) box.append(h("p", { class: "muted" }, whyNone(turn)));
  else {
    get("reply", { turn: turn.id }, box).then(
      ({ reply }) => box.append(...(reply ? parts(reply, turn) : [h("p", { class: "muted" }, "This reply is no longer kept.")])),
      ({ message }) => box.append(h("p", { class: "bad", role: "alert" }, `The reply could not be loaded. ${message}`)),
    );
  }
  return box;
}

/** @param {import("./types.js").Logged} turn */
function whyNone({ outcome }) {
  if (outcome === "silent") return "Nothing: Quoth overheard this question, and wasn't sure enough to answer.";
  if (!board.keepsReplies) return "Replies aren't kept, since log.replies is false.";
  return outcome === "fetched" ? "Live data is never kept." : "This reply wasn't kept: it may have held live data, or replies weren't kept then.";
}

/** @param {import("./types.js").Reply} reply @param {import("./types.js").Logged} turn */
function parts({ html, choices, suggestions, notices, checks }, { outcome, sources }) {
  /** @param {string} name @param {import("./dom.js").Child[][]} items @param {"ul" | "ol"} tag */
  const listed = (name, items, tag = "ul") => (items.length ? [h("h4", {}, name), h(tag, {}, ...items.map((item) => h("li", {}, ...item)))] : []);
  /** @param {string[]} texts */
  const plain = (texts) => texts.map((text) => [h("bdi", {}, text)]);
  const results = checks.map(({ name, passed, findings }) => [
    h("span", { class: passed ? "good" : "bad" }, passed ? "Passed" : "Failed"),
    ` ${[name.replaceAll("_", " "), findings.join(" ")].filter(Boolean).join(": ")}`,
  ]);
  return [
    prose(html, "The reply"),
    ...listed("Sources", outcome === "written" ? sources.map((source) => [place(source)]) : [], "ol"),
    ...listed("Choices", plain(choices)),
    ...listed("Suggested questions", plain(suggestions)),
    ...listed("Notices", plain(notices)),
    ...listed("Checks of the model's text", results),
  ];
}
