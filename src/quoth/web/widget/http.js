// The backend that is a `quoth serve`.

/** @type {Record<number, string>} */
const KINDS = {
  401: "error_unauthorized",
  403: "error_unauthorized",
  413: "error_too_large",
  429: "error_rate",
  502: "error_offline",
  503: "error_busy",
  504: "error_busy",
};

/** A working server sends a heartbeat more often than this. */
const SILENCE_MS = 25_000;

/** @param {string} kind @param {string} message */
export const failure = (kind, message) => Object.assign(new Error(message), { kind });

/** @param {string | undefined} given */
export const serverAddress = (given) => (given ? new URL(given.replace(/\/?$/, "/"), location.href) : undefined);

/** @param {Secret | undefined} secret */
const reveal = (secret) => (typeof secret === "function" ? secret() : secret);

/** A `fetch` that gives up on a host which falls silent, before its reply or in the middle. @param {URL} url @param {RequestInit} init */
export async function fetchUntilSilent(url, init) {
  const silent = new AbortController();
  let timer = 0;
  function heard() {
    clearTimeout(timer);
    timer = setTimeout(() => silent.abort(failure("error_offline", `${url} is not answering.`)), SILENCE_MS);
  }
  heard();
  const signal = AbortSignal.any([silent.signal, ...(init.signal ? [init.signal] : [])]);
  const response = await fetch(url, { ...init, signal }).catch((error) => {
    throw failure("error_offline", error.message);
  });
  async function* text() {
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    try {
      for (let chunk; (chunk = (await reader?.read())?.value) !== undefined; ) {
        heard();
        yield chunk;
      }
    } catch (error) {
      throw failure("error_offline", String(error));
    } finally {
      clearTimeout(timer);
    }
  }
  async function json() {
    let whole = "";
    for await (const chunk of text()) whole += chunk;
    return JSON.parse(whole);
  }
  return { response, text, json };
}

/** @param {string | URL} base @param {() => Options} options @returns {Backend} */
export function httpBackend(base, options) {
  /** @param {string} route @param {object} [body] @param {Record<string, string>} headers @param {AbortSignal} [signal] */
  async function request(route, body, headers = {}, signal) {
    const token = await reveal(options().token);
    if (token) headers.Authorization = `Bearer ${token}`;
    if (body) headers["Content-Type"] = "application/json";
    const init = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal };
    const reply = await fetchUntilSilent(new URL(`v1/${route}`, base), init);
    const { response } = reply;
    if (response.ok) return reply;
    const { error, message = response.statusText } = await reply.json().catch(() => ({}));
    throw failure(error === "no_page" ? "error_no_page" : (KINDS[response.status] ?? "error"), message);
  }

  return {
    config: async () => (await request("config")).json(),
    feedback: async (feedback) => void (await request("feedback", feedback)),
    page: async (address, signal) => (await request(`page?${new URLSearchParams({ address })}`, undefined, {}, signal)).json(),
    async ask(ask, onStatus, signal) {
      const credential = await reveal(options().credential);
      // A signed-out user's empty credential is sent too: with no header at all, the turn would run as the owner.
      const headers = { Accept: "text/event-stream", ...(options().credential == null ? {} : { "X-Quoth-Credential": credential || "" }) };
      const { response, text, json } = await request("ask", ask, headers, signal);
      if (response.headers.get("Content-Type")?.includes("json")) return checked(await json());
      for await (const { name, data } of events(text())) {
        if (name === "status") onStatus(JSON.parse(data));
        if (name === "done") return checked(JSON.parse(data));
        if (name !== "error") continue;
        const { error, message } = JSON.parse(data);
        throw failure(["busy", "shutting_down"].includes(error) ? "error_busy" : "error", message);
      }
      throw failure("error_offline", "The stream ended before the answer.");
    },
  };
}

/** A sign-in gateway may answer in the server's place. @param {Answer} answer */
function checked(answer) {
  if (!answer?.outcome) throw failure("error", "The reply is not an answer of Quoth's.");
  return answer;
}

/** Server-sent events. `EventSource` can neither POST nor send a header. @param {AsyncIterable<string>} text */
async function* events(text) {
  let [rest, name, data] = ["", "", ""];
  for await (const chunk of text) {
    const lines = (rest + chunk).split(/\r?\n/);
    rest = lines.pop() ?? "";
    for (const line of lines) {
      if (line.startsWith("event:")) name = line.slice(6).trim();
      if (line.startsWith("data:")) data += `${line.slice(5)}\n`;
      if (line) continue;
      if (data) yield { name, data };
      name = data = "";
    }
  }
}
