// What the dashboard's routes give. No page loads this file.

/**
 * @typedef {{page: string, url: string, title: string, heading: string, above?: string}} Place
 * @typedef {Place & {digest: string, html?: string, version?: string}} Section
 * @typedef {{outcome: string, sources: Place[], grade: number}} Result
 * @typedef {{id: string, at: number, wording: string, question: string, expect: string, kind: string, pages: string[],
 *   sections: (Section & {state: string, today: Section | null})[], now?: Result | null, best: Result | null,
 *   worse?: boolean}} Label
 * @typedef {{id: string, wording: string, question: string, follow_up?: boolean, count?: number, alike?: boolean}} Wording
 * @typedef {Wording & {at: number, channel: string, context: string[], outcome: string, reason: string | null,
 *   top_score: number | null, confidence: number, sources: Place[], closest: Place[], model_calls: number, tokens: number,
 *   ms: number, helpful: boolean | null, comment: string | null, reply: string | null, label: Label | null}} Logged
 * @typedef {{question: string, count: number, declined: number, unhelpful: number, last_asked: number, cause: string,
 *   state: string, closest: Place | null, wordings: string[], other_wordings: Wording[], comments: string[], turn: Logged}} Gap
 * @typedef {{html: string, choices: string[], suggestions: string[], notices: string[],
 *   checks: {name: string, passed: boolean, findings: string[]}[]}} Reply
 */
export {};
