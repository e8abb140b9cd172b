// The log's codes, in an owner's words.

/** Each outcome's name, and what the reader got. @type {Record<string, [string, string]>} */
export const OUTCOMES = {
  quoted: ["Quoted", "the docs, word for word"],
  written: ["Written", "by the model, and checked"],
  fetched: ["Live data", "read from your API"],
  pointed: ["Not sure", "closest passages shown"],
  declined: ["No answer", "nothing found in the docs"],
  silent: ["Kept quiet", "overheard, not answered"],
  asked: ["Asked back", "for a choice or a detail"],
  greeted: ["Small talk", "a greeting or thanks"],
  blocked: ["Blocked", "a secret, or too long"],
};

/** @type {Record<string, string>} */
export const CAUSES = {
  missing: "The docs seem to lack this",
  unsure: "The docs seem to have it, but Quoth wasn't sure",
  unhelpful: "The answer didn't help",
};

/** @type {Record<string, string>} */
const REASONS = {
  not_covered: "nothing close in the docs",
  underspecified: "too vague to quote for",
  generative: "asks for something to be written",
  diagnostic: "asks for a diagnosis",
  context_dependent: "leans on the conversation",
  other_language: "in another language",
  ambiguous: "two pages match as well",
  missing_terms: "the best page lacks some of its words",
  thin_section: "the best section is very short",
  rehearsed: "a rehearsed or mended question",
  escalated: "the reader turned the quote down",
};

/** @param {string | null} code */
export const reasonOf = (code) => code && (REASONS[code] ?? code.replaceAll("_", " "));

/** @type {Record<string, string>} */
export const CONTEXT = { history: "in a conversation", selection: "about a selection", scope: "with a scope" };

/** @type {Record<string, string>} */
export const CHANNELS = { mcp: "over MCP", slack: "in Slack", discord: "in Discord" };

/** @type {Record<string, string>} */
export const VERDICTS = { "not-covered": "Not in the docs", "off-topic": "Off topic", escalate: "Needs more than a quote" };

/** @param {import("./types.js").Label} label */
export const verdictOf = ({ expect, kind }) => (expect === "decline" ? (kind === "off-topic" ? kind : "not-covered") : expect);
