// Thumbs, and a comment if the reader has one.
import { fill, h, iconButton, isComposing } from "./dom.js";

const COMMENT_CHARS = 1000;

/** @param {Turn} turn @param {string} id @param {Context} context @param {() => void} save */
export function renderFeedback(turn, id, context, save) {
  const { say } = context;
  const thumbs = [
    iconButton("thumb", say("helpful"), () => vote(true)),
    iconButton("thumb", say("unhelpful"), () => vote(false), "down"),
  ];
  const note = h("p", { class: "note" });
  const field = h("input", {
    "aria-label": say("comment"),
    placeholder: say("comment"),
    maxlength: COMMENT_CHARS,
    dir: "auto",
    keydown: (event) => event.key === "Enter" && isComposing(event) && event.preventDefault(),
  });
  const form = h("form", { class: "comment", hidden: true, submit }, field, h("button", { class: "chip" }, say("comment_send")));
  // One at a time, so that the last vote is the one that the server keeps.
  let sending = Promise.resolve(true);

  const press = () => thumbs.forEach((thumb, at) => (thumb.ariaPressed = String(turn.helpful === !at)));

  /** @param {string} key */
  function tell(key) {
    fill(note, say(key));
    context.announce(say(key));
  }

  /** @param {boolean} helpful @param {string} [comment] */
  async function send(helpful, comment) {
    sending = sending.then(() => context.backend.feedback({ id, helpful, comment }).then(() => true, () => false));
    const sent = await sending;
    tell(sent ? "feedback_thanks" : "feedback_failed");
    return sent;
  }

  /** @param {boolean} helpful */
  async function vote(helpful) {
    if (!(await send(helpful))) return;
    turn.helpful = helpful;
    press();
    save();
    form.hidden = false;
    form.scrollIntoView({ block: "nearest" });
  }

  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    const comment = field.value.trim();
    if (context.screen.holdsCredential(comment)) {
      field.value = context.screen.redact(comment);
      return tell("comment_credential");
    }
    if (comment && !(await send(Boolean(turn.helpful), comment))) return;
    thumbs[turn.helpful ? 0 : 1].focus();
    field.value = "";
    form.hidden = true;
  }

  press();
  return [...thumbs, note, form];
}
