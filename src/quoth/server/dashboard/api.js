// The dashboard's routes. The token stays in this tab and travels in a header, so no other site can use it.

const KEY = `quoth-admin ${location.pathname}`;

export const token = {
  get: () => sessionStorage.getItem(KEY),
  /** @param {string} value */
  set: (value) => sessionStorage.setItem(KEY, value),
  forget: () => sessionStorage.removeItem(KEY),
};

/** @param {string} route @param {Record<string, string>} query @param {object} [body] */
async function request(route, query, body) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  const response = await fetch(`admin/api/${route}?${given}`, {
    method: body ? "POST" : "GET",
    body: JSON.stringify(body),
    headers: { Authorization: `Bearer ${token.get()}`, "Content-Type": "application/json" },
  }).catch(() => Promise.reject(new Error("The server can't be reached. Try again.")));
  if (response.ok) return response;
  const { message = `The server answered ${response.status}. Try again.` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(message), { status: response.status });
}

/** @param {string} route @param {object} body */
export const post = async (route, body) => (await request(route, {}, body)).json();

/** @type {Map<unknown, object>} */
const latest = new Map();

/**
 * Never settles if the same `asker` asks again meanwhile, so a slow reply or failure can't replace a newer one.
 * @param {string} route @param {Record<string, string>} query @param {unknown} [asker]
 */
export async function get(route, query, asker = route) {
  const own = {};
  latest.set(asker, own);
  const reply = request(route, query).then((response) => response.json());
  await reply.catch(() => {});
  if (latest.get(asker) !== own) return new Promise(() => {});
  latest.delete(asker);
  return reply;
}

/** @param {string} route @param {Record<string, string>} query @param {string} name */
export async function download(route, query, name) {
  const href = URL.createObjectURL(await (await request(route, query)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
