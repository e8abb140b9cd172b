// The backend that is the reader's own browser, with a server or a model behind it if the owner named one.
import { failure, fetchUntilSilent, httpBackend, serverAddress } from "../http.js";
import { openEngine, respond } from "./assistant.js";
import { toHtml } from "./html.js";
import { underSite } from "./subpath.js";

/** @param {URL} url @param {RequestCache} [cache] */
async function load(url, cache) {
  const { response, json } = await fetchUntilSilent(url, { cache });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return json();
}

/** @param {Store} store @param {number} number */
async function renderSection(store, number) {
  const [{ section }, whole] = await Promise.all([store.passage(store.sectionStarts[number]), store.whole(number)]);
  const { title, heading, trail, url } = section;
  return { title, heading, depth: trail.length, anchor: url.split("#")[1] ?? "", html: toHtml(whole.cut(0, whole.length)) };
}

/** @param {string} address The script's. @param {() => Options} options @param {Guards} guards @param {Say} say @returns {Backend} */
export function exportBackend(address, options, guards, say) {
  /** The chat shows this very object, so a server's prompts can be added once it has been asked. @type {Record<string, string>} */
  const prompts = {};
  /** @type {Promise<Config | undefined> | undefined} */
  let served;
  /** @type {{index: string, engine: Promise<Engine>} | undefined} */
  let opened;
  const published = () => /** @type {Promise<Pointer>} */ (load(new URL("export.json", address), "no-store"));
  let pointer = published();
  // The index opens while the reader types.
  pointer.then(engineOf).catch(() => {});

  /** @param {Pointer} pointer */
  function engineOf({ widget, index }) {
    // Another version of Quoth has been published since this page loaded, and its files may read differently.
    if (!import.meta.url.includes(`/${widget}/`)) {
      fetch(address, { cache: "reload" }).catch(() => {});
      throw failure("error_outdated", "The widget has been updated.");
    }
    if (opened?.index !== index) opened = { index, engine: openEngine((name) => load(new URL(`${index}/${name}`, address))) };
    return opened.engine;
  }

  /** @param {Pointer} pointer */
  const siteRoot = ({ config, root }) => config.docs_url || new URL(root, address).href;

  /** @param {Answer} answer */
  async function placed(answer) {
    const now = await pointer;
    return underSite(answer, (await engineOf(now)).store, options().docsUrl ?? siteRoot(now));
  }

  async function server() {
    const base = serverAddress(options().server ?? (await pointer).server);
    return base && httpBackend(base, options);
  }

  /** @type {Backend["ask"]} */
  async function askHere(ask, onStatus, signal) {
    // Each turn looks for a new deploy, since the files that the tab has already read would go on answering.
    const now = await (pointer = published());
    const [{ writing }, engine] = [now, await engineOf(now)];
    onStatus({ step: "retrieve", text: engine.say("searching") });
    return respond(engine, guards, ask, async (turn, judged, unaided) => {
      const takes = writing && judged.found.hits.length && !(writing.declineFirst && judged.verdict.action === "decline");
      if (!takes || options().server) return undefined;
      const plain = await unaided();
      const passages = plain.outcome === "pointed" ? await placed({ ...plain, notices: [...turn.notices] }) : undefined;
      onStatus({ step: "write", text: writing.strings.writing, passages });
      return (await import("./writer.js")).write(engine, writing, turn, judged, plain, signal, say("unchecked"));
    });
  }

  /** @param {Backend} remote @param {Parameters<Backend["ask"]>} request */
  async function askThere(remote, ...[ask, onStatus, signal]) {
    let told = Promise.resolve();
    /** @param {Status} status */
    const relay = async (status) => onStatus({ ...status, passages: status.passages && (await placed(status.passages).catch(() => undefined)) });
    const answer = await remote.ask(ask, (status) => void (told = told.then(() => relay(status))), signal);
    const config = await (served ??= remote.config().catch(() => (served = undefined)));
    Object.assign(prompts, config?.prompts);
    return config?.feedback ? answer : { ...answer, id: undefined };
  }

  return {
    async config() {
      const now = await pointer;
      return { ...now.config, docs_url: siteRoot(now), prompts: Object.assign(prompts, now.config.prompts), feedback: true };
    },

    feedback: async (feedback) => (await server())?.feedback(feedback),

    // A static build's links lead to its site, so only a source with no address is opened here, by its page's name.
    async page(address, signal) {
      const { store } = await engineOf(await (pointer = published()));
      const page = address.split("#")[0];
      const at = (await store.pages()).findIndex(([name]) => name === page);
      if (at < 0) return (await server())?.page(address, signal) ?? Promise.reject(failure("error_no_page", address));
      const [first, after] = store.pageStarts.slice(at, at + 2);
      const sections = await Promise.all(Array.from({ length: after - first }, (_, offset) => renderSection(store, first + offset)));
      const title = sections[0].title || page;
      if (sections[0].heading === title) sections[0].heading = "";
      return { page, title, sections };
    },

    async ask(ask, onStatus, signal) {
      // A deploy during the turn takes the index's files away, and a file that failed to load stays failed.
      const here = await askHere(ask, onStatus, signal).catch(() => {
        signal.throwIfAborted();
        opened = undefined;
        return askHere(ask, onStatus, signal);
      });
      const remote = await server();
      const { state } = ask;
      const settled = here.outcome === "quoted" || here.outcome === "greeted";
      if (!remote || here.outcome === "blocked" || (settled && !state)) return placed(here);
      const answer = await askThere(remote, ask, onStatus, signal).catch((error) => {
        signal.throwIfAborted();
        console.warn("Quoth:", error);
        // A server that only asks for patience can still take the reply to its question.
        const waits = state && !settled && ["error_rate", "error_busy"].includes(error.kind);
        const notices = [...(here.notices ?? []), `${say(error.kind ?? "error")} ${say("searched_here")}`];
        return { ...here, notices, state: waits ? state : undefined };
      });
      return placed(answer);
    },
  };
}
