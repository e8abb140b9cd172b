// The loader: it shows the launcher, and fetches nothing until a reader opens the chat.
// It runs both as a classic script and as a module, so it has no static import and no `import.meta`.
(() => {
  // Instant navigation may run a page's scripts again.
  if (customElements.get("quoth-chat")) return;

  /** What must be known before anything is fetched. `bundle()` fills it in. */
  const BUILT_IN = /** @type {Options & {exported?: boolean}} */ ({});

  const script = /** @type {HTMLScriptElement} */ (
    document.currentScript ?? document.querySelector('script[src$="quoth.js"], script[src*="quoth.js?"]')
  );
  // Read once: after instant navigation, a relative address would be taken from the new page.
  const address = script.src;
  const firstPage = document.baseURI;
  // An element with this id is a property of the window too, but not its own.
  const api = (window.Quoth = (Object.hasOwn(window, "Quoth") && window.Quoth) || {});
  const openKey = `quoth:open:${address}`;
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");

  const style = new CSSStyleSheet();
  style.replaceSync(`
    :host { all: initial; color: inherit }
    #launcher {
      position: fixed; z-index: var(--quoth-z-index, 1000);
      bottom: var(--quoth-bottom, 20px); inset-inline-end: var(--quoth-side, 20px);
      display: flex; align-items: center; gap: 8px; height: 48px; padding: 0 20px 0 16px;
      border: 1px solid transparent; border-radius: 24px; cursor: pointer;
      font: 600 15px var(--quoth-font, system-ui, sans-serif);
      color: var(--quoth-on-accent, light-dark(#fff, #14151f));
      background: var(--quoth-accent, light-dark(#4f46e5, #a5b0ff));
      box-shadow: 0 2px 4px #0002, 0 8px 24px #0003;
    }
    #launcher:hover { filter: brightness(1.1) }
    #launcher:focus-visible { outline: 2px solid CanvasText; outline-offset: 2px }
    #launcher::before {
      content: ""; width: 20px; height: 20px; background: currentColor;
      clip-path: path("M2 4h7v7q0 6-6 6v-3q3 0 3-3H2zM11 4h7v7q0 6-6 6v-3q3 0 3-3h-4z");
    }
    #launcher[aria-busy=true] { cursor: progress; opacity: .8 }
    #launcher[hidden] { display: none }
    #typed { position: fixed; top: 0; width: 1px; height: 1px; opacity: 0; pointer-events: none }
    @media print { :host { display: none } }
  `);

  const host = document.createElement("quoth-launcher");
  const root = host.attachShadow({ mode: "open" });
  const launcher = root.appendChild(document.createElement("button"));
  root.adoptedStyleSheets = [style];
  launcher.id = launcher.part.value = "launcher";
  launcher.setAttribute("aria-haspopup", "dialog");

  // It has the focus while the chat loads, so that what is typed meanwhile is kept, and is no shortcut of the theme's.
  const typed = document.createElement("textarea");
  typed.id = "typed";
  typed.inputMode = "none";

  /** @type {Map<HTMLElement, Promise<Chat>>} */
  const inline = new Map();
  /** @type {Promise<Panel> | undefined} */
  let panel;
  /** @type {Options} */
  let served = {};
  let isOpen = false;
  let failures = 0;
  let unreachable = false;
  let pressedOn = "";
  /** Whether the reader last clicked or focused the widget, and not the page. */
  let engaged = false;
  /** The key that ended what was typed while the chat loaded: Enter, Escape or none. */
  let ending = "";

  /** The page's own options, weakest first. @param {HTMLElement} element */
  function options(element) {
    return [attributes(script), api, attributes(element)];
  }

  /** @param {HTMLElement} element @returns {Options} */
  function attributes(element) {
    const entries = Object.entries(element.dataset).map(([name, value = ""]) => {
      try {
        return [name, ["strings", "starters", "scope", "launcher", "shortcut"].includes(name) ? JSON.parse(value) : value];
      } catch {
        console.warn(`Quoth: data-${name} is not JSON, and is ignored.`);
        delete element.dataset[name];
        return [];
      }
    });
    return Object.fromEntries(entries);
  }

  /** @param {HTMLElement} element @returns {Options} */
  function merged(element) {
    const layers = [BUILT_IN, served, ...options(element)];
    return Object.assign({}, ...layers, { strings: Object.assign({}, ...layers.map((layer) => layer.strings)) });
  }

  /** Text that the reader has marked on the page, outside the chat and outside fields. */
  function marked() {
    const focused = document.activeElement;
    const elsewhere = focused?.matches("input, textarea, quoth-chat") || root.activeElement?.closest("dialog");
    return elsewhere ? "" : String(getSelection() ?? "").trim();
  }

  /** Every theme has its own switch for dark mode, but they all make the text light. @param {HTMLElement} element */
  function scheme(element) {
    const { theme } = merged(element);
    if (theme === "light" || theme === "dark") return theme;
    const { color } = getComputedStyle(element);
    const [first = 0, second = 0] = color.match(/[\d.]+/g)?.map(Number) ?? [];
    const lightness = color.startsWith("rgb") ? second / 255 : color.startsWith("l") ? first / 100 : first;
    return lightness > 0.55 ? "dark" : "light";
  }

  function label() {
    const text = merged(host).strings?.[unreachable ? "unavailable" : marked() ? "selection" : "launcher"];
    if (launcher.textContent !== text) launcher.textContent = text ?? "";
  }

  /** On a phone, a page that is too wide puts a fixed element's corner off the screen. */
  function place() {
    const view = /** @type {VisualViewport} */ (visualViewport);
    const off = view.scale < 1.01 && innerWidth > view.width + 40;
    const x = off && view.offsetLeft + (launcher.offsetLeft > innerWidth / 2 ? view.width - innerWidth : 0);
    launcher.style.translate = off ? `${x}px ${view.offsetTop + view.height - innerHeight}px` : "";
  }

  function refresh() {
    if (!document.body) return;
    if (!host.isConnected) {
      // A router that swaps the body may bring back an empty copy of the host.
      document.querySelector(host.localName)?.remove();
      document.body.append(host);
      watcher.observe(document.body, { attributes: true, childList: true });
    }
    const { launcher: wanted, shortcut } = merged(host);
    launcher.hidden = isOpen || inline.size > 0 || wanted === false;
    launcher.setAttribute("aria-keyshortcuts", shortcut === false ? "" : "Control+I Meta+I");
    for (const element of [host, ...inline.keys()]) element.style.colorScheme = scheme(element);
    label();
    place();
  }

  /** @param {HTMLElement} element @returns {Site} */
  function site(element) {
    return {
      address,
      firstPage,
      exported: BUILT_IN.exported,
      options: () => options(element),
      marked,
      configured(config) {
        served = config;
        refresh();
      },
      toggled(open) {
        isOpen = open;
        refresh();
        remember(open ? "open" : "");
      },
    };
  }

  /** @param {"" | "open" | "engaged"} state */
  function remember(state) {
    try {
      sessionStorage.setItem(openKey, state);
    } catch {
      // Without storage the panel is closed on the next page.
    }
  }

  /** A browser remembers a failed import, so another try needs another address. @returns {Promise<Main>} */
  function load() {
    return import(new URL(`./widget/main.js${failures ? `?${failures}` : ""}`, address).href);
  }

  /** @param {Opening} how */
  async function open(how) {
    const [chat] = inline.values();
    const opener = document.activeElement;
    launcher.ariaBusy = "true";
    ending = "";
    if (!how.resumed || engaged) {
      typed.ariaLabel = launcher.textContent;
      if (!typed.isConnected) root.append(typed);
      typed.focus({ preventScroll: true });
    }
    try {
      const loaded = await (chat ?? (panel ??= load().then((main) => main.mountPanel(root, site(host), launcher))));
      if (ending !== "Escape") loaded.enter({ ...how, opener, engaged, draft: typed.value, send: ending === "Enter" });
      typed.value = "";
      unreachable = false;
    } catch (error) {
      console.error("Quoth: the chat could not be loaded.", error);
      // A cached copy of this script may name files that a deploy has replaced. The next page gets the new one.
      fetch(address, { cache: "reload" }).catch(() => {});
      panel = undefined;
      failures += 1;
      unreachable = true;
    }
    if (root.activeElement === typed) launcher.focus();
    typed.remove();
    launcher.ariaBusy = "false";
    label();
  }

  api.open = (question) => open({ question });
  api.close = async () => (await panel)?.close();
  api.reset = async () => {
    for (const chat of [panel, ...inline.values()]) (await chat)?.reset();
    (await load()).forget(site(host));
  };

  // A press may clear the selection before the click arrives.
  launcher.onpointerdown = () => (pressedOn = marked());
  launcher.onmousedown = (event) => event.preventDefault();
  launcher.onclick = () => {
    open({ selection: marked() || pressedOn, fromLauncher: true });
    pressedOn = "";
  };

  typed.onkeyup = typed.onkeypress = typed.onkeydown = (event) => {
    event.stopPropagation();
    // Safari reports the key that ends a composition only by the code 229.
    if (event.type !== "keydown" || event.shiftKey || event.isComposing || event.keyCode === 229) return;
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    ending = event.key;
  };
  for (const name of ["pointerdown", "focusin"]) addEventListener(name, (event) => (engaged = event.target === host), true);
  addEventListener("pagehide", () => isOpen && remember(engaged ? "engaged" : "open"));

  addEventListener(
    "keydown",
    (event) => {
      const pressed = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key?.toLowerCase() === "i";
      const target = /** @type {HTMLElement} */ (event.target);
      // A link to a section leaves the focus nowhere. Space and the arrows then scroll, and text is still the chat's.
      const adrift = engaged && (target === document.body || root.activeElement?.matches("dialog"));
      const field = adrift && root.querySelector("[open] textarea, #typed");
      if (field && /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey) {
        event.stopImmediatePropagation();
        /** @type {HTMLElement} */ (field).focus({ preventScroll: true });
      }
      // In an editor these keys mean italics.
      if (!pressed || target.isContentEditable || target.localName === "textarea") return;
      if (merged(host).shortcut === false) return;
      event.preventDefault();
      if (isOpen && target === host) api.close?.();
      else open({ selection: marked() });
    },
    true,
  );

  const watcher = new MutationObserver(refresh);
  watcher.observe(document.documentElement, { attributes: true, childList: true });
  prefersDark.addEventListener("change", refresh);
  for (const name of ["resize", "scroll"]) visualViewport?.addEventListener(name, place);
  document.addEventListener("selectionchange", label);
  addEventListener("transitionend", (event) => event.target === document.body && refresh());

  customElements.define(
    "quoth-chat",
    class extends HTMLElement {
      /** @type {Promise<Chat> | undefined} */
      #chat;

      connectedCallback() {
        this.#chat ??= load().then((main) => main.mountInline(this, site(this)));
        inline.set(this, this.#chat);
        api.close?.();
        refresh();
      }

      disconnectedCallback() {
        inline.delete(this);
        refresh();
      }
    },
  );

  function start() {
    refresh();
    try {
      const state = sessionStorage.getItem(openKey);
      engaged = state === "engaged";
      if (state && !inline.size) open({ resumed: true });
    } catch {
      // Storage is turned off.
    }
  }

  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start);
  else start();
})();
