// The turns so far, kept for the life of the tab so that they survive following a link.

const KEPT_TURNS = 50;

/** @param {string} address */
const keyOf = (address) => `quoth:turns:1:${new URL(".", address)}`;

/** Storage may be off, full or hold something else. The conversation then lasts as long as the page. @template T @param {() => T} use */
function attempt(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** @param {string} address */
export function forgetConversation(address) {
  attempt(() => sessionStorage.removeItem(keyOf(address)));
}

/** @param {Context} context */
export function createConversation({ site, limits, screen }) {
  const key = keyOf(site.address);
  const read = () => attempt(() => sessionStorage.getItem(key)) ?? "[]";
  let known = "[]";
  return {
    /** @type {Turn[]} */
    turns: [],

    /** Whether another page or another chat had changed it. */
    restore() {
      if (read() === known) return false;
      known = read();
      this.turns = attempt(() => JSON.parse(known).filter((/** @type {Turn} */ turn) => typeof turn.question === "string")) ?? [];
      return true;
    },

    save() {
      const text = JSON.stringify(this.turns.slice(-KEPT_TURNS), (name, value) => (name === "retrieved" ? undefined : value));
      // What can't be saved must not leave an older conversation in its place.
      forgetConversation(site.address);
      attempt(() => sessionStorage.setItem(key, text));
      known = read();
    },

    /** What goes with the next question. @param {boolean} [escalate] @returns {Pick<Ask, "history" | "state">} */
    carried(escalate) {
      const answered = this.turns.filter(({ answer, passages }) => (answer ? answer.outcome !== "blocked" : passages));
      // The question is asked as it was before it got its quote, and is no follow-up to that.
      if (escalate) answered.pop();
      const history = answered.slice(-limits.history / 2).flatMap(({ question, passages, answer = passages }) => [
        { role: /** @type {const} */ ("user"), content: question },
        { role: /** @type {const} */ ("assistant"), content: screen.redact(answer?.text ?? "").slice(0, limits.message) },
      ]);
      return { history, state: answered.findLast(({ answer }) => answer)?.answer?.state ?? undefined };
    },
  };
}
