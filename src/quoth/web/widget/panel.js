// The chat as a panel beside the page, or over all of it on a phone.
import { createChat } from "./chat.js";
import { h, isComposing } from "./dom.js";

/** @param {ShadowRoot} root @param {Context} context @param {HTMLElement} launcher */
export function createPanel(root, context, launcher) {
  const small = matchMedia("(max-width: 600px), (max-height: 480px)");
  const chat = createChat(context, close);
  const dialog = h("dialog", { class: "frame", part: "panel", "aria-label": chat.title }, chat.element);
  /** @type {Element | null | undefined} */
  let opener = null;

  function show() {
    dialog.close();
    dialog.classList.toggle("full", small.matches);
    // Unlike `show()`, the attribute leaves the focus where it is.
    if (small.matches) dialog.showModal();
    else dialog.open = true;
    fit();
  }

  /** An on-screen keyboard covers a fixed element without resizing it. */
  function fit() {
    const view = small.matches && visualViewport?.scale === 1 ? visualViewport : undefined;
    dialog.style.height = view ? `${view.height}px` : "";
    dialog.style.top = view ? `${view.offsetTop}px` : "";
  }

  function close() {
    if (!dialog.open) return;
    const hadFocus = dialog.matches(":focus-within");
    dialog.close();
    context.site.toggled(false);
    const back = opener instanceof HTMLElement && opener.isConnected && opener !== document.body ? opener : launcher;
    if (hadFocus) back.focus({ preventScroll: true });
  }

  chat.element.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault();
    if (!isComposing(event)) close();
  });
  // A phone's back gesture.
  dialog.addEventListener("cancel", close);
  dialog.addEventListener("click", (event) => {
    const followed = /** @type {Element} */ (event.target).closest("a:not([target])");
    if (followed && small.matches) close();
  });
  small.addEventListener("change", () => dialog.open && show());
  visualViewport?.addEventListener("resize", fit);
  visualViewport?.addEventListener("scroll", fit);
  root.append(dialog);

  return {
    close,
    reset: chat.reset,

    /** @param {Opening} how */
    enter(how) {
      if (how.resumed && small.matches) return context.site.toggled(false);
      if (!dialog.open) {
        opener = how.fromLauncher || how.opener === root.host ? launcher : how.opener;
        show();
        context.site.toggled(true);
        chat.restore();
      }
      if (!how.resumed || how.engaged) chat.enter(how);
    },
  };
}
