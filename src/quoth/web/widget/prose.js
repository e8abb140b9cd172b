// Rendered text, with code that can be copied and tables that scroll.
import { runnable } from "./commands.js";
import { fill, h, icon, iconButton } from "./dom.js";
import { sanitize } from "./sanitize.js";

const COPIED_MS = 1600;

/** @param {string} html @param {Context} context */
export function prose(html, context) {
  const element = sanitize(html, context);
  for (const block of element.querySelectorAll("pre, table")) {
    const isCode = block.localName === "pre";
    const frame = h("div", { class: isCode ? "code" : "table" });
    block.replaceWith(frame);
    // The keyboard can only scroll what it can focus.
    const label = context.say(isCode ? "code" : "table");
    frame.append(h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label }, block));
    if (isCode) addCopy(frame, block, context);
  }
  return element;
}

/** @param {HTMLElement} frame @param {Element} block @param {Context} context */
function addCopy(frame, block, context) {
  const language = block.querySelector("code")?.dataset.language;
  const button = copyButton("copy_code", runnable(block.textContent, language), context);
  if (!block.textContent.trimEnd().includes("\n")) return frame.append(button);
  frame.classList.add("long");
  frame.prepend(h("span", { class: "note" }, language), button);
}

/** @param {string} key @param {string} text @param {Context} context */
export function copyButton(key, text, context) {
  const button = iconButton("copy", context.say(key), async () => {
    if (!(await copy(text))) return;
    fill(button, icon("check"));
    context.announce(context.say("copied"));
    setTimeout(() => fill(button, icon("copy")), COPIED_MS);
  });
  return button;
}

/** @param {string} text */
async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Docs on plain HTTP, as in many intranets, have no clipboard API.
    const supply = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    addEventListener("copy", supply, true);
    const copied = document.execCommand("copy");
    removeEventListener("copy", supply, true);
    return copied;
  }
}
