// Where the reader writes: the field, the marked text, the scope switch, and send or stop.
import { createDraft } from "./conversation.js";
import { fill, h, icon, iconButton, isComposing } from "./dom.js";
import { hasSection } from "./links.js";

const DOUBLE_TAP_MS = 500;

/** @param {Context} context @param {{ask(question: string, selection?: string): void, stop(): void}} chat */
export function createComposer(context, chat) {
  const { say, site, limits } = context;
  let selection = "";
  let offered = "";
  let busy = false;
  let sentAt = -Infinity;
  const draft = createDraft(context);

  const field = h("textarea", {
    rows: 1,
    dir: "auto",
    enterkeyhint: "send",
    "aria-label": say("question"),
    placeholder: say("placeholder"),
    input: edited,
    keydown(event) {
      if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
      event.preventDefault();
      send();
    },
  });
  const reaches = /** @type {const} */ (["all", "section", "page"]);
  const choices = reaches.map((reach) => h("option", { value: reach }, say(`scope_${reach}`)));
  const scope = h("select", { "aria-label": say("scope"), hidden: context.form === "page", focus: updateScope }, ...choices);
  const action = iconButton("send", say("send"), press, "action");
  const warning = h("p", { class: "warning", role: "alert" });
  const attached = h("div", { class: "attached", hidden: true });
  const offer = h(
    "button",
    { class: "chip offer", hidden: true, mousedown: (event) => event.preventDefault(), click: () => attach(offered) },
    icon("quote"),
    say("selection"),
  );
  const box = h("div", { class: "box" }, attached, field, scope, action);
  box.onclick = (event) => event.target === box && field.focus();

  document.addEventListener("selectionchange", () => {
    const text = context.form === "page" ? "" : site.marked();
    offered = text || offered;
    // A tap on the offer may clear the selection first, and must still land.
    if (text) offer.hidden = false;
    else setTimeout(() => (offer.hidden = !site.marked() || context.form === "page"), 200);
  });

  const stops = () => busy && !field.value.trim();
  const length = () => [...field.value.trim()].length;

  function update() {
    const name = stops() ? "stop" : "send";
    action.ariaLabel = action.title = say(name);
    action.classList.toggle("idle", !busy && !selection && !length());
    fill(action, icon(name));
    const text = length() > limits.question ? say("too_long", { limit: limits.question }) : "";
    if (warning.textContent !== text) fill(warning, text);
    field.style.height = "";
    if (field.value) field.style.height = `${field.scrollHeight}px`;
  }

  function edited() {
    draft.save(field.value, selection);
    update();
  }

  /** Send turns into Stop under the reader's finger, and not every touch screen counts its taps. */
  function press() {
    if (!stops()) {
      sentAt = performance.now();
      send();
    } else if (performance.now() - sentAt > DOUBLE_TAP_MS) chat.stop();
  }

  function updateScope() {
    choices[1].hidden = choices[1].disabled = !hasSection(context.options().docsUrl);
    if (choices[1].disabled && choices[1].selected) scope.value = "all";
  }

  function send() {
    const question = field.value.trim() || (selection && say("selection_question"));
    if (!question || length() > limits.question) return;
    const about = selection;
    // Setting the value also empties the field's undo history, where a credential would stay.
    field.value = "";
    attach("");
    chat.ask(question, about);
  }

  /** @param {string} text */
  function attach(text) {
    showSelection(text);
    if (selection) field.focus();
    edited();
  }

  /** @param {string} text */
  function showSelection(text) {
    // One character over the limit is kept, so that the answer says that the rest wasn't read.
    const safe = context.screen.redact(text.slice(0, 3 * limits.selection));
    selection = [...safe].slice(0, limits.selection + 1).join("");
    const remove = iconButton("close", say("selection_remove"), () => {
      attach("");
      field.focus();
    });
    fill(attached, h("q", { dir: "auto" }, selection), remove).hidden = !selection;
    offer.hidden = true;
  }

  update();
  return {
    element: h("div", { class: "composer" }, offer, warning, box),
    field,
    attach,
    send,

    /** @param {string} text */
    write(text) {
      field.value += text;
      edited();
    },

    /** Takes up what was typed on another page. */
    restore() {
      const kept = draft.changed();
      if (!kept) return;
      field.value = kept[0] ?? "";
      showSelection(kept[1] ?? "");
      update();
    },

    /** @returns {Reach} */
    get reach() {
      updateScope();
      return /** @type {Reach} */ (scope.value);
    },

    set reach(reach) {
      scope.value = reach;
      updateScope();
    },

    /** @param {boolean} value */
    setBusy(value) {
      busy = value;
      update();
    },
  };
}
