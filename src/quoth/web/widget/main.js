// Puts the parts together, as a panel or inline.
import { createChat } from "./chat.js";
import { forgetConversation } from "./conversation.js";
import { h } from "./dom.js";
import { httpBackend, serverAddress } from "./http.js";
import { resolveLink } from "./links.js";
import { createPanel } from "./panel.js";
import { createScreen } from "./screen.js";
import { createStrings } from "./strings.js";

const CONFIG_WAIT_MS = 3000;

/** @param {ShadowRoot} root @param {Site} site @param {HTMLElement} launcher */
export async function mountPanel(root, site, launcher) {
  return createPanel(root, await prepare(root, site, "panel"), launcher);
}

/** @param {HTMLElement} element @param {Site} site */
export async function mountInline(element, site) {
  const root = element.attachShadow({ mode: "open" });
  const context = await prepare(root, site, element.hasAttribute("page") ? "page" : "inline");
  const chat = createChat(context);
  root.append(h("section", { class: "frame", "aria-label": chat.title }, chat.element));
  chat.restore();
  if (context.form === "page") {
    document.title = chat.title;
    chat.enter({});
  }
  return chat;
}

/** @param {Site} site */
export function forget(site) {
  forgetConversation(site.address);
}

/** @param {string} name */
async function asset(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response.text();
}

/** With whole addresses, which a router's change of page can't move. @param {Options} options @param {string} page */
function anchored(options, page) {
  const whole = { ...options };
  for (const key of /** @type {const} */ (["server", "docsUrl"])) {
    const given = options[key];
    if (given && URL.canParse(given, page)) whole[key] = new URL(given, page).href;
  }
  return whole;
}

/** @param {ShadowRoot} root @param {Site} site @param {Form} form @returns {Promise<Context>} */
async function prepare(root, site, form) {
  // The script's options come first, then the window's, then the element's, which is on the page that is shown now.
  const pages = [site.firstPage, site.firstPage, document.baseURI];
  /** @type {() => Options} */
  const own = () => Object.assign({}, ...site.options().map((layer, at) => anchored(layer, pages[at])));
  const { theme = "auto" } = own();
  if (!["auto", "light", "dark"].includes(theme)) console.warn(`Quoth: theme is auto, light or dark, not "${theme}".`);
  const [css, json, engine] = await Promise.all([asset("chat.css"), asset("data.json"), site.exported && import("./engine/backend.js")]);
  const { strings, limits, screen: patterns } = JSON.parse(json);
  const screen = createScreen(patterns);
  const backend = engine
    ? engine.exportBackend(site.address, own, { screen, limits }, (key) => say(key))
    : httpBackend(serverAddress(own().server) ?? site.address, own);

  // The chat opens even if the backend is down or wants a sign-in, so that it can say so when asked.
  /** @type {Config} */
  const config = {};
  const configure = async () => site.configured(Object.assign(config, await backend.config()));
  let configured = configure().then(() => true, () => false);
  const patience = new Promise((done) => setTimeout(done, CONFIG_WAIT_MS));
  await Promise.race([configured, patience]);
  const say = createStrings(strings, [config, ...site.options()].map((layer) => layer.strings));

  // A constructed sheet needs no `style-src` in a Content Security Policy.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];

  const chatPage = new URL(".", (!engine && serverAddress(own().server)) || site.address);
  // Rehearsed starters come from all the docs, so a scope may not hold their sections.
  const starters = () => (own().scope?.length ? undefined : config.rehearsed_starters) ?? config.starters;
  const options = () => ({ title: config.title, starters: starters(), docsUrl: config.docs_url, ...own() });
  return {
    form,
    site,
    config,
    options,
    limits,
    backend: {
      ...backend,
      async ask(...request) {
        const answer = await backend.ask(...request);
        configured = configured.then((done) => done || configure().then(() => true, () => false));
        await configured;
        return answer;
      },
    },
    say,
    screen,
    resolve: (url) => resolveLink(url, options().docsUrl, form, chatPage),
    announce() {},
  };
}
