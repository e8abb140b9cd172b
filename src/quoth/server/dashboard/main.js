// Signing in, and loading each part of the dashboard.
import { download, get, token } from "./api.js";
import { askForToken, attempt, board, List, period } from "./board.js";
import { part } from "./dom.js";
import { loadCandidates, loadGaps } from "./gaps.js";
import { loadLabels } from "./labels.js";
import { showOverview } from "./overview.js";
import { loadTurns } from "./turns.js";

const periods = [...part("periods").querySelectorAll("button")];
const secret = /** @type {HTMLInputElement} */ (part("token"));
board.days = periods.find(({ value }) => location.hash === `#${value}d`)?.value ?? board.days;

/** The period changes only once its figures are here, so the page never shows one under another's name. */
async function load(days = board.days) {
  const overview = await get("overview", period(days));
  if (days !== board.days) history.replaceState(null, "", `#${days}d`);
  Object.assign(board, { days, docsUrl: overview.docs_url, keepsReplies: overview.replies });
  showOverview(overview, days === "1");
  for (const button of periods) button.ariaPressed = String(button.value === days);
  const hasSignedIn = !part("sign-in").hidden;
  part("sign-in").hidden = true;
  part("board").hidden = false;
  if (hasSignedIn) part("board").querySelector("h1")?.focus({ preventScroll: true });
  new List("labels").clear();
  await Promise.all([loadTurns(), loadGaps(), loadCandidates(), loadLabels()]);
}

part("sign-in").onsubmit = (event) => {
  event.preventDefault();
  token.set(secret.value.trim());
  secret.value = "";
  attempt(load);
};
part("sign-out").onclick = () => {
  token.forget();
  location.reload();
};
part("refresh").onclick = () => attempt(load);
part("csv").onclick = () =>
  attempt(() => download("gaps.csv", { ...period(), zone_name: Intl.DateTimeFormat().resolvedOptions().timeZone }, "quoth-gaps.csv"));
part("cases").onclick = () => attempt(() => download("cases.jsonl", {}, "quoth-labelled.jsonl"));
for (const button of periods) button.onclick = () => attempt(() => load(button.value));

// The address's anchor holds the period, so these links move the focus themselves.
for (const link of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("a[href^='#']"))) {
  link.onclick = (event) => {
    event.preventDefault();
    part(link.hash.slice(1)).focus({ preventScroll: true });
    part(link.hash.slice(1)).closest("section")?.scrollIntoView();
  };
}

// The first click of a double click may put another button under the second.
addEventListener("click", (event) => event.detail > 1 && /** @type {Element} */ (event.target).closest("button") && event.stopPropagation(), true);

if (token.get()) attempt(load);
else askForToken();
