// The pane that takes the conversation's place while a page is read, and the links and history that lead to it.
import { fill, h, icon } from "./dom.js";
import { viewedAddress } from "./links.js";

/** `toggled` hears when the pane comes and goes. @param {Context} context @param {(shown: boolean) => void} toggled */
export function createReading(context, toggled) {
  const { say } = context;
  const pane = h("div", { class: "document", role: "region", tabindex: 0, "aria-label": say("page") });
  const element = h("div", { class: "reading", hidden: true }, h("button", { class: "back", click: close }, icon("send"), say("back")), pane);
  // Only a page that is all chat has the address bar to itself.
  const routed = context.form === "page";
  let loading = new AbortController();
  /** @type {HTMLElement | undefined} */
  let opener;

  /** @param {string} address Empty for the conversation. */
  async function show(address) {
    loading.abort();
    const { signal } = (loading = new AbortController());
    if (!address && element.hidden) return;
    element.hidden = !address;
    toggled(Boolean(address));
    if (!address) return opener?.focus();
    fill(pane, h("p", { class: "progress" }, say("working"))).focus();
    try {
      await (await import("./viewer.js")).showPage(pane, address, context, signal);
    } catch (error) {
      if (signal.aborted) return;
      const text = say(/** @type {{kind?: string}} */ (error).kind ?? "error_offline");
      const retry = h("button", { class: "chip again", click: () => show(address) }, say("retry"));
      fill(pane, h("div", { class: "failed" }, h("p", {}, text), retry));
      context.announce(text);
    }
  }

  function close() {
    if (routed && !element.hidden) history.pushState(null, "", location.pathname + location.search);
    show("");
  }

  const sync = () => routed && show(viewedAddress(location.hash));
  addEventListener("popstate", sync);

  return {
    element,
    close,
    sync,

    /** Takes a plain click on a link to a page of the index. @param {MouseEvent} event */
    follow(event) {
      const link = /** @type {Element} */ (event.target).closest("a");
      const address = link && viewedAddress(link.hash);
      if (!address || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      event.stopPropagation();
      if (element.hidden) opener = link;
      if (routed) history.pushState(null, "", location.pathname + location.search + link.hash);
      show(address);
    },
  };
}
