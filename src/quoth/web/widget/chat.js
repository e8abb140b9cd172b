// The chat itself: it takes questions, asks the backend, and keeps the log in step with the conversation.
import { chips } from "./answer.js";
import { createComposer } from "./composer.js";
import { createConversation } from "./conversation.js";
import { fill, h, icon, iconButton } from "./dom.js";
import { scopeEntries } from "./links.js";
import { createReading } from "./reading.js";
import { renderTurn } from "./turn.js";

const SPOKEN_CHARS = 1000;

/** The first click may have put another button there: Stop, or a choice of the next question. @param {MouseEvent} event */
function dropSecondClick(event) {
  if (event.detail < 2 || !(/** @type {Element} */ (event.target).closest("button"))) return;
  event.stopPropagation();
  event.preventDefault();
}

/** @param {Context} given @param {() => void} [close] */
export function createChat(given, close) {
  // The log is not a live region. This one is, and it is given each answer once, whole.
  const voice = h("div", { class: "unseen", role: "status" });
  /** @type {Context} */
  const context = { ...given, announce: (text) => void fill(voice, h("p", {}, text.slice(0, SPOKEN_CHARS))) };
  const { say } = context;
  const title = context.options().title || say("title");
  const conversation = createConversation(context);
  const composer = createComposer(context, { ask, stop });
  /** @type {{turn: Turn, element: HTMLElement, controller: AbortController, replace?: (ended: HTMLElement, answer?: Answer) => void} | undefined} */
  let pending;

  const log = h("div", { class: "log", role: "region", tabindex: 0, "aria-label": say("conversation") });
  const about = h("div", { class: "about prose", role: "region", tabindex: 0, "aria-label": say("about"), hidden: true });
  const reading = createReading(context, (shown) => {
    about.hidden = true;
    aboutButton.ariaExpanded = "false";
    log.hidden = shown;
  });
  const aboutButton = iconButton("info", say("about"), () => showAbout(Boolean(about.hidden)));
  const newButton = iconButton("new", say("new"), () => {
    reset();
    focus();
  });
  const head = h(
    "div",
    { class: "head", part: "header" },
    h("span", { class: "logo" }, icon("quote")),
    h(context.form === "page" ? "h1" : "h2", {}, title),
    newButton,
    aboutButton,
    close && iconButton("close", say("close"), close),
  );
  const element = h("div", { class: `chat ${context.form}` }, head, log, about, reading.element, composer.element, voice);
  // A theme's one-key shortcuts can't tell that the reader is typing in a shadow root.
  for (const name of ["keydown", "keypress", "keyup"]) element.addEventListener(name, (event) => event.stopPropagation());
  element.addEventListener("click", dropSecondClick, true);
  element.addEventListener("click", reading.follow);
  element.addEventListener("change", () => about.hidden || showAbout(true));
  addEventListener("pagehide", leave);
  addEventListener("pageshow", (event) => event.persisted && restore(true));

  /** @type {import("./turn.js").Actions} */
  const actions = {
    save: () => conversation.save(),
    ask(question) {
      ask(question);
      focus();
    },
    again(turn, change) {
      const { question, selection, reach, escalate } = { ...turn, ...change };
      if (!turn.answer && turn === conversation.turns.at(-1)) {
        conversation.turns.pop();
        log.lastElementChild?.remove();
      }
      composer.reach = reach ?? "all";
      ask(question, selection, escalate);
      focus();
    },
  };

  /** On a touch screen the field would bring up a keyboard that covers the answer. */
  function focus() {
    (matchMedia("(pointer: coarse)").matches ? log : composer.field).focus({ preventScroll: true });
  }

  function scope() {
    const { scope: fixed = [], docsUrl } = context.options();
    return [fixed, scopeEntries(composer.reach, docsUrl)].flat();
  }

  /** @param {boolean} shown */
  function showAbout(shown) {
    reading.close();
    if (shown) import("./about.js").then(({ renderAbout }) => fill(about, ...renderAbout(context, composer.reach, scope())), () => fill(about, say("error_offline")));
    about.hidden = !shown;
    log.hidden = shown;
    aboutButton.ariaExpanded = String(shown);
  }

  function welcome() {
    const starters = chips(say("starters"), [context.options().starters ?? []].flat(), actions.ask, "starters");
    return h("div", { class: "welcome" }, h("p", { class: "hello" }, say("welcome")), h("p", {}, say("intro")), starters);
  }

  function draw() {
    const turns = conversation.turns.map((turn) => renderTurn(turn, context, actions).element);
    fill(log, ...(turns.length ? turns : [welcome()]));
    newButton.hidden = !turns.length;
    showAbout(false);
  }

  /** An answer is read from its start, so the newest question goes to the top. */
  function reveal() {
    const last = /** @type {HTMLElement} */ (log.lastElementChild);
    log.scrollTop = last.offsetTop - 18;
  }

  /** Where the reader is, and what is searched from there. */
  function here() {
    return { scope: scope(), page: location.origin + location.pathname, reach: composer.reach };
  }

  /** @param {string} question @param {string} [selection] @param {boolean} [escalate] */
  async function ask(question, selection, escalate, { reach, ...from } = here()) {
    stop();
    showAbout(false);
    if (!conversation.turns.length) fill(log);
    newButton.hidden = false;
    const held = context.screen.holdsCredential(question);
    const request = { question, selection: selection || undefined, ...from, escalate, ...conversation.carried(escalate) };
    /** @type {Turn} */
    const turn = held ? { question: "" } : { question, selection: request.selection, reach, escalate, unfinished: from };
    const progress = h("p", { class: "progress" }, say("working"));
    /** @type {NonNullable<typeof pending>} */
    const mine = { turn, element: renderTurn(turn, context, actions, progress).element, controller: new AbortController() };
    pending = mine;
    conversation.turns.push(turn);
    conversation.save();
    log.append(mine.element);
    reveal();
    if (held) return settle({ answer: { outcome: "blocked", text: say("credential"), html: "" } });
    composer.setBusy(true);
    /** @param {Status} status */
    async function onStatus({ text, passages }) {
      fill(progress, text);
      if (!passages || turn.passages || pending !== mine) return;
      turn.passages = passages;
      conversation.save();
      const meanwhile = await import("./meanwhile.js").catch(() => {});
      if (pending === mine) mine.replace = meanwhile?.showMeanwhile(passages, mine.element, log, context, reveal);
    }
    try {
      const answer = await context.backend.ask(request, onStatus, mine.controller.signal);
      if (pending === mine) settle(answer.outcome === "blocked" ? { answer, question: "", selection: "" } : { answer });
    } catch (error) {
      if (pending !== mine) return;
      console.warn("Quoth:", error);
      settle({ answer: undefined, error: /** @type {{kind?: string}} */ (error)?.kind ?? "error" });
    }
  }

  /** Ends the turn that is under way. @param {Partial<Turn>} result */
  function settle(result) {
    if (!pending) return;
    const { turn, replace } = pending;
    if (result.answer) delete turn.passages;
    // To some browsers, leaving the page looks like losing the connection.
    if (result.error !== "error_offline") delete turn.unfinished;
    if (result.answer?.outcome === "blocked") result.answer.choices = conversation.standing()?.choices;
    const { element, spoken } = renderTurn(Object.assign(turn, result), context, actions);
    if (replace) replace(element, turn.answer);
    else pending.element.replaceWith(element);
    pending = undefined;
    conversation.save();
    composer.setBusy(false);
    context.announce(spoken);
    if (!replace) reveal();
  }

  function stop() {
    pending?.controller.abort();
    settle({});
  }

  function reset() {
    stop();
    conversation.turns = [];
    conversation.save();
    composer.attach("");
    composer.reach = "all";
    fill(voice);
    draw();
  }

  /** Leaves the turn that is under way to the next page. This one may come back, by the Back button. */
  function leave() {
    pending?.controller.abort();
    pending = undefined;
    composer.setBusy(false);
  }

  /** Catches up with other pages, and asks again what one of them left unanswered. */
  function restore(returned = false) {
    composer.restore();
    if (!pending && (conversation.restore() || returned)) {
      const last = conversation.turns.at(-1);
      if (last?.unfinished) conversation.turns.pop();
      // The scope of one page means something else on the next.
      composer.reach = "all";
      draw();
      if (last?.unfinished) ask(last.question, last.selection, last.escalate, { ...last.unfinished, reach: last.reach ?? "all" });
    }
    reveal();
  }

  draw();
  return {
    element,
    title,
    restore,

    reset() {
      composer.field.value = "";
      reset();
    },

    /** @param {Opening} how */
    enter({ question, selection, draft, send }) {
      if (selection) composer.attach(selection);
      if (draft) composer.write(draft);
      if (draft && send) composer.send();
      if (question?.trim()) actions.ask(question);
      else if (conversation.turns.length && !selection && !draft) focus();
      else composer.field.focus();
      reading.sync();
    },
  };
}
