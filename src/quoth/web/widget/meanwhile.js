// The closest passages while a model writes, and how the turn's end takes their place without moving the reader.
import { renderAnswer } from "./answer.js";
import { h } from "./dom.js";

/**
 * Draws the passages under a turn's progress line, and gives the function that puts the ended turn in its place.
 * @param {Answer} passages @param {HTMLElement} turn @param {HTMLElement} log @param {Context} context @param {() => void} reveal
 */
export function showMeanwhile(passages, turn, log, context, reveal) {
  // The turn fills the log from now on, so that a shorter or a longer answer starts in the same place.
  turn.classList.add("waited");
  turn.append(renderAnswer(passages, context, () => {}).element);
  context.announce(context.say("meanwhile"));
  reveal();

  /** @param {HTMLElement} ended @param {Answer} [answer] */
  return (ended, answer) => {
    const focused = /** @type {HTMLElement | null} */ (turn.querySelector(":focus"));
    const [read, drawn] = [turn, ended].map((each) => each.querySelector(".passages"));
    const [scrolled, top] = [log.scrollTop, read?.getBoundingClientRect().top ?? 0];
    const isInside = scrolled > turn.offsetTop;
    const stay = read && drawn && (!answer || answer.sources?.[0]?.html === passages.sources?.[0]?.html);
    ended.classList.add("waited");
    // The very elements stay, with whatever the reader has opened.
    if (stay) drawn.replaceWith(read);
    if (stay && answer) liftNotices(ended, passages.notices ?? []);
    turn.replaceWith(ended);
    if (focused) (focused.isConnected ? focused : questionOf(ended)).focus({ preventScroll: true });
    if (isInside && stay) log.scrollTo({ top: scrolled + read.getBoundingClientRect().top - top, behavior: "instant" });
    else if (isInside) reveal();
  };
}

/** What became of the model's answer is said where its progress was. @param {HTMLElement} turn @param {string[]} earlier */
function liftNotices(turn, earlier) {
  const notes = [...turn.querySelectorAll(".answer > .note")].filter((note) => !earlier.includes(note.textContent));
  turn.querySelector(".answer")?.prepend(h("div", { class: "stopped" }, h("div", {}, ...notes)));
}

/** The answer is announced, so the focus goes to just before it, where it won't be read out again. @param {HTMLElement} turn */
function questionOf(turn) {
  return Object.assign(/** @type {HTMLElement} */ (turn.firstElementChild), { tabIndex: -1 });
}
