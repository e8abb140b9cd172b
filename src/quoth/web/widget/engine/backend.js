// The backend that is the reader's own browser, with a server or a model behind it if the owner named one.
import { failure, httpBackend, serverAddress } from "../http.js";
import { openEngine, respond } from "./assistant.js";
import { OWN_STATE } from "./choices.js";
// Named here so that the browser fetches them at once, and not one round trip after another.
import "./blocks.js";
import "./excerpt.js";
import "./features.js";
import "./html.js";
import "./inline.js";
import "./intent.js";
import "./lexical.js";
import "./lookup.js";
import "./query.js";
import "./scope.js";
import "./search.js";
import "./signals.js";
import "./spelling.js";
import "./stem.js";
import "./store.js";
import "./templates.js";
import "./terms.js";
import "./text.js";
import "./verdict.js";

/** @param {URL} url @param {RequestCache} [cache] */
async function load(url, cache) {
  const response = await fetch(url, { cache }).catch((error) => {
    throw failure("error_offline", error.message);
  });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.json();
}

/** @param {string} address The script's. @param {() => Options} options @param {Guards} guards @param {Say} say @returns {Backend} */
export function exportBackend(address, options, guards, say) {
  /** The chat shows this very object, so a server's prompts can be added once it has been asked. @type {Record<string, string>} */
  const prompts = {};
  /** @type {Promise<Config | undefined> | undefined} */
  let served;
  let opened = open();

  function open() {
    /** @type {Promise<Pointer>} */
    const pointer = load(new URL("export.json", address), "no-cache");
    const engine = pointer.then(({ widget, index }) => {
      // Another version of Quoth has been published since this page loaded, and its files may read differently.
      if (import.meta.url.includes(`/${widget}/`)) return openEngine((name) => load(new URL(`${index}/${name}`, address)));
      fetch(address, { cache: "reload" }).catch(() => {});
      throw failure("error_outdated", "The widget has been updated.");
    });
    engine.catch(() => {});
    return { pointer, engine };
  }

  async function server() {
    const base = serverAddress(options().server ?? (await opened.pointer).server);
    return base && httpBackend(base, options);
  }

  /** @type {Backend["ask"]} */
  async function askHere(ask, onStatus, signal) {
    const [{ writing }, engine] = await Promise.all([opened.pointer, opened.engine]);
    onStatus({ step: "retrieve", text: engine.say("searching") });
    return respond(engine, guards, ask, async (turn, judged) => {
      const takes = writing && judged.found.hits.length && !(writing.declineFirst && judged.verdict.action === "decline");
      if (!takes || options().server) return undefined;
      onStatus({ step: "write", text: writing.strings.writing });
      return (await import("./writer.js")).write(engine, writing, turn, judged, signal, say("unchecked"));
    });
  }

  /** @param {Backend} remote @param {Parameters<Backend["ask"]>} request */
  async function askThere(remote, ...[ask, onStatus, signal]) {
    const answer = await remote.ask(ask, onStatus, signal);
    const config = await (served ??= remote.config().catch(() => (served = undefined)));
    Object.assign(prompts, config?.prompts);
    return config?.feedback ? answer : { ...answer, id: undefined };
  }

  return {
    async config() {
      const { config, root } = await opened.pointer;
      const docs_url = config.docs_url || new URL(root, address).href;
      return { ...config, docs_url, prompts: Object.assign(prompts, config.prompts), feedback: true };
    },

    feedback: async (feedback) => (await server())?.feedback(feedback),

    async ask(ask, onStatus, signal) {
      // The site may have been published again since the index was opened, which takes its files away.
      const here = await askHere(ask, onStatus, signal).catch(() => {
        signal.throwIfAborted();
        opened = open();
        return askHere(ask, onStatus, signal);
      });
      const remote = await server();
      if (!remote || here.outcome === "blocked") return here;
      if (ask.state && !ask.state.startsWith(OWN_STATE)) return askThere(remote, ask, onStatus, signal);
      if (here.outcome === "quoted" || here.outcome === "greeted") return here;
      return askThere(remote, { ...ask, state: undefined }, onStatus, signal).catch((error) => {
        signal.throwIfAborted();
        console.warn("Quoth:", error);
        return { ...here, notices: [...(here.notices ?? []), `${say(error.kind ?? "error")} ${say("searched_here")}`] };
      });
    },
  };
}
