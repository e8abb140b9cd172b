// The chat as a panel beside the page, or over all of it on a phone.
import { createChat } from "./chat.js";
import { h, isComposing } from "./dom.js";
import { createRoom } from "./room.js";

/** @param {ShadowRoot} root @param {Context} context @param {HTMLElement} launcher */
export function createPanel(root, context, launcher) {
  const small = matchMedia("(max-width: 600px), (max-height: 480px)");
  const chat = createChat(context, close);
  const dialog = h("dialog", { class: "frame", part: "panel", "aria-label": chat.title }, chat.element);
  const room = createRoom(dialog, close);
  /** @type {Element | null | undefined} */
  let opener = null;

  function show() {
    dialog.close();
    dialog.classList.toggle("full", small.matches);
    if (small.matches) room.release();
    // Unlike `show()`, the attribute leaves the focus where it is.
    if (small.matches) dialog.showModal();
    else dialog.open = true;
    fit();
  }

  /** A fixed element goes on under an on-screen keyboard, and off the screen on a page that is too wide for it. */
  function fit() {
    const view = small.matches ? visualViewport : null;
    // A reader who zooms in wants to see less of it.
    if (view && view.scale > 1.01) return;
    const box = { width: view?.width, height: view?.height, top: view?.offsetTop, left: view?.offsetLeft };
    for (const [name, size] of Object.entries(box)) dialog.style.setProperty(name, view ? `${size}px` : "");
  }

  function close() {
    if (!dialog.open) return;
    const hadFocus = dialog.matches(":focus-within");
    dialog.close();
    room.release();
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
    if (!(followed instanceof HTMLAnchorElement)) return;
    if (small.matches) close();
    else room.keep(followed.href);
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
        const [arrival] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
        if (how.resumed) room.keep(how.engaged && arrival?.type === "navigate" ? location.href : "");
      }
      if (!how.resumed || how.engaged) chat.enter(how);
    },
  };
}
