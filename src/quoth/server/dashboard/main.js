// Signing in, and loading each part of the dashboard.
import { download, get, token } from "./api.js";
import { capital, h, part } from "./dom.js";
import { OUTCOMES, showOverview } from "./overview.js";
import { gapRow, turnRow } from "./rows.js";

const GAPS_AT_ONCE = 8;
const TYPING_MS = 250;

const periods = [...part("periods").querySelectorAll("button")];
const filter = /** @type {HTMLFormElement} */ (part("filter"));
const secret = /** @type {HTMLInputElement} */ (part("token"));
const board = { docsUrl: "", attempt };
let days = periods.find(({ value }) => location.hash === `#${value}d`)?.value ?? "7";

const period = () => ({ days, zone: String(-new Date().getTimezoneOffset()) });

/** @param {() => Promise<unknown>} work */
async function attempt(work) {
  part("fault").textContent = "";
  try {
    await work();
  } catch (error) {
    const { message, status } = /** @type {Error & {status?: number}} */ (error);
    if (status === 401) token.forget();
    if (status === 401 || part("board").hidden) askForToken(message);
    else part("fault").textContent = message;
  }
}

function askForToken(message = "") {
  part("board").hidden = true;
  part("sign-in").hidden = false;
  part("refused").textContent = message;
  secret.focus();
}

async function load() {
  const overview = await get("overview", period());
  board.docsUrl = overview.docs_url;
  showOverview(overview, days === "1");
  for (const button of periods) button.ariaPressed = String(button.value === days);
  part("sign-in").hidden = true;
  part("board").hidden = false;
  await Promise.all([loadTurns(), loadGaps()]);
}

async function loadGaps() {
  part("gaps").replaceChildren();
  part("more-gaps").hidden = true;
  part("gaps-note").textContent = "Grouping questions…";
  /** @type {{gaps: import("./rows.js").Gap[], notices: string[]}} */
  const { gaps, notices } = await get("gaps", period());
  const showMore = () => {
    const shown = part("gaps").childElementCount;
    part("gaps").append(...gaps.slice(shown, shown + GAPS_AT_ONCE).map((gap) => gapRow(gap, gaps[0].count, board)));
    part("more-gaps").hidden = shown + GAPS_AT_ONCE >= gaps.length;
  };
  part("more-gaps").onclick = showMore;
  part("gaps-note").textContent = gaps.length ? notices.join(" ") : "No question was declined or thumbed down in this period.";
  showMore();
}

/** @param {import("./rows.js").Logged} [last] */
async function loadTurns(last) {
  const wanted = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(filter)));
  /** @type {{turns: import("./rows.js").Logged[], more: boolean}} */
  const { turns, more } = await get("turns", { ...period(), ...wanted, ...(last && { after_at: String(last.at), after_id: last.id }) });
  part("turns")[last ? "append" : "replaceChildren"](...turns.map((turn) => turnRow(turn, board)));
  part("turns-note").textContent = last || turns.length ? "" : "No turn matches in this period.";
  part("more-turns").hidden = !more;
  part("more-turns").onclick = () => attempt(() => loadTurns(turns.at(-1)));
}

part("sign-in").onsubmit = async (event) => {
  event.preventDefault();
  token.set(secret.value.trim());
  secret.value = "";
  await attempt(load);
  if (document.activeElement === document.body) part("board").querySelector("h1")?.focus({ preventScroll: true });
};
part("sign-out").onclick = () => {
  token.forget();
  location.reload();
};
part("refresh").onclick = () => attempt(load);
part("csv").onclick = () => attempt(() => download("gaps.csv", period(), "quoth-gaps.csv"));
part("cases").onclick = () => attempt(() => download("cases.jsonl", {}, "quoth-labelled.jsonl"));
for (const button of periods) {
  button.onclick = () => {
    days = button.value;
    history.replaceState(null, "", `#${days}d`);
    attempt(load);
  };
}

let typing = 0;
filter.querySelector("select")?.append(...OUTCOMES.map((value) => h("option", { value }, capital(value))));
filter.onsubmit = (event) => event.preventDefault();
filter.oninput = () => {
  clearTimeout(typing);
  typing = setTimeout(() => attempt(loadTurns), TYPING_MS);
};

if (token.get()) attempt(load);
else askForToken();
