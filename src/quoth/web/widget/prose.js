// Rendered text, with code that can be copied and tables that scroll.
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
  // The last line break would run a command as it is pasted.
  const code = block.textContent.replace(/\n$/, "");
  // An upgrade takes the module away from a tab that is still open, which then copies the block as it is shown.
  const commands = import("./commands.js").then(({ runnable }) => runnable(code, language), () => code);
  const button = copyButton("copy_code", commands, context);
  if (!code.includes("\n")) return frame.append(button);
  frame.classList.add("long");
  frame.prepend(h("span", { class: "note" }, language), button);
}

/** @param {string} key @param {string | Promise<string>} text @param {Context} context */
export function copyButton(key, text, context) {
  const button = iconButton("copy", context.say(key), async () => {
    if (!(await copy(await text))) return;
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
