// One question, with its answer, its progress or its failure.
import { chips, renderAnswer } from "./answer.js";
import { h } from "./dom.js";
import { renderFeedback } from "./feedback.js";

/** @typedef {{ask(question: string): void, again(turn: Turn, change?: Partial<Turn>): void, save(): void}} Actions */

/** `progress` is given while the turn is under way. @param {Turn} turn @param {Context} context @param {Actions} actions @param {HTMLElement} [progress] */
export function renderTurn(turn, context, actions, progress) {
  const reply = progress ? { parts: [progress], spoken: "" } : renderReply(turn, context, actions);
  return { element: h("div", { class: "turn" }, renderQuestion(turn, context.say), ...reply.parts), spoken: reply.spoken };
}

/** @param {Turn} turn @param {Say} say */
function renderQuestion({ question, selection, escalate, reach = "all" }, say) {
  return h(
    "div",
    { class: question ? "question" : "question withheld", part: "question" },
    h("span", { class: "unseen" }, `${say("you")} `),
    selection && !escalate && h("q", { dir: "auto" }, selection),
    h("p", { dir: "auto" }, question ? (escalate ? say("escalate") : question) : say("hidden")),
    reach !== "all" && h("small", {}, say(`scope_${reach}`)),
  );
}

/** @param {Turn} turn @param {Context} context @param {Actions} actions */
function renderReply(turn, context, actions) {
  const { say } = context;
  const { answer, reach = "all" } = turn;
  /** @param {string} key @param {Partial<Turn>} [change] */
  const again = (key, change) => h("button", { class: "chip again", click: () => actions.again(turn, change) }, say(key));
  if (!answer) {
    const spoken = say(turn.error ?? "stopped");
    const kept = turn.passages && renderAnswer(turn.passages, context, actions.ask).element;
    return { spoken, parts: [h("div", { class: turn.error ? "failed" : "stopped" }, h("p", {}, spoken), again("retry")), kept] };
  }
  const { element, spoken, copy } = renderAnswer(answer, context, actions.ask);
  if (answer.outcome === "declined" && reach !== "all") element.append(again("widen", { reach: "all" }));
  const judged = context.config.feedback && !["greeted", "blocked", "asked"].includes(answer.outcome);
  const feedback = judged && answer.id ? renderFeedback(turn, answer.id, context, actions.save) : [];
  const escalate = answer.outcome === "quoted" && again("escalate", { escalate: true });
  const followUps = escalate && chips(say("follow_ups"), answer.suggestions, actions.ask, "next");
  const standing = answer.outcome === "blocked" && chips(say("choices"), answer.choices, actions.ask, "choices next");
  return { spoken, parts: [element, standing, (copy || feedback.length > 0) && h("div", { class: "tools" }, escalate, copy, ...feedback), followUps] };
}
