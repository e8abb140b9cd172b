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

/** @param {string} kind @param {string} message */
export const failure = (kind, message) => Object.assign(new Error(message), { kind });

/** @param {string | undefined} given */
export const serverAddress = (given) => (given ? new URL(given.replace(/\/?$/, "/"), location.href) : undefined);

/** @param {Secret | undefined} secret */
const reveal = (secret) => (typeof secret === "function" ? secret() : secret);

/** @param {string | URL} base @param {() => Options} options @returns {Backend} */
export function httpBackend(base, options) {
  /** @param {string} route @param {object} [body] @param {Record<string, string>} headers @param {AbortSignal} [signal] */
  async function request(route, body, headers = {}, signal) {
    const token = await reveal(options().token);
    if (token) headers.Authorization = `Bearer ${token}`;
    if (body) headers["Content-Type"] = "application/json";
    const init = { method: body ? "POST" : "GET", body: JSON.stringify(body), headers, signal };
    const response = await fetch(new URL(`v1/${route}`, base), init).catch((error) => {
      throw failure("error_offline", error.message);
    });
    if (response.ok) return response;
    const { message = response.statusText } = await response.json().catch(() => ({}));
    throw failure(KINDS[response.status] ?? "error", message);
  }

  return {
    config: async () => (await request("config")).json(),
    feedback: async (feedback) => void (await request("feedback", feedback)),
    async ask(ask, onStatus, signal) {
      const credential = await reveal(options().credential);
      const headers = { Accept: "text/event-stream", ...(credential ? { "X-Quoth-Credential": credential } : {}) };
      const response = await request("ask", ask, headers, signal);
      if (response.headers.get("Content-Type")?.includes("json")) return checked(await response.json());
      for await (const { name, data } of events(response)) {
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

/** Server-sent events. `EventSource` can neither POST nor send a header. @param {Response} response */
async function* events(response) {
  const reader = /** @type {ReadableStream} */ (response.body).pipeThrough(new TextDecoderStream()).getReader();
  const read = () => reader.read().catch(() => ({ value: undefined }));
  let [rest, name, data] = ["", "", ""];
  for (let chunk; (chunk = (await read()).value) !== undefined; ) {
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
