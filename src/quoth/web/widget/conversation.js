// The turns so far and the unsent question, kept for the life of the tab so that they survive following a link.

const KEPT_TURNS = 50;

/** @param {string} address */
const keyOf = (address) => `quoth:turns:1:${new URL(".", address)}`;
/** @param {string} address */
const draftKeyOf = (address) => `${keyOf(address)}:draft`;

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
  for (const key of [keyOf(address), draftKeyOf(address)]) attempt(() => sessionStorage.removeItem(key));
}

/** What can't be saved must not leave something older in its place. @param {string} key @param {string} text */
function store(key, text) {
  attempt(() => {
    sessionStorage.removeItem(key);
    sessionStorage.setItem(key, text);
  });
}

/** The field's text and the marked text, without credentials. @param {Context} context */
export function createDraft({ site, screen }) {
  const key = draftKeyOf(site.address);
  const read = () => attempt(() => sessionStorage.getItem(key)) ?? "";
  let known = "";
  return {
    /** @param {string} text @param {string} selection */
    save(text, selection) {
      store(key, JSON.stringify([screen.redact(text), selection]));
      known = read();
    },

    /** The two, if another page or another chat has changed them. @returns {string[] | undefined} */
    changed: () => (read() === known ? undefined : (attempt(() => JSON.parse((known = read())).map(String)) ?? [])),
  };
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
      store(key, text);
      known = read();
    },

    /** The last answer to a message that was read. Its question and its choices still stand. */
    standing() {
      return this.turns.findLast(({ answer }) => answer && answer.outcome !== "blocked")?.answer;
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
