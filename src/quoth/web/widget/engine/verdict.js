// gate/verdict.py: quote, escalate or decline.
import { weighted } from "./search.js";
import { readSignals } from "./signals.js";

const NEVER_QUOTED = { lookup: null, vague: "underspecified", generative: "generative", diagnostic: "diagnostic", dependent: "context_dependent" };

/** @param {number} value */
const rounded = (value) => Number(value.toFixed(4));
/** @param {Numbers} weights @param {Numbers} signals */
const chance = (weights, signals) => rounded((1 + Math.tanh((weights.bias + weighted(weights, signals)) / 2)) / 2);

/** @param {Engine} engine @param {Found} found @param {Kind} kind @param {boolean} followUp @returns {Promise<Verdict>} */
export async function judge({ store, rules }, found, kind, followUp) {
  if (!found.hits.length) return { action: "decline", reason: "not_covered", confidence: 0 };
  const { thresholds } = rules;
  const gate = found.hits[0].features.rehearsed ? rules.gate.rehearsed : rules.gate;
  const { english } = found.query;
  const signals = await readSignals(store, found);
  const [confidence, covered] = [chance(gate.right, signals), signals.found ? 1 : chance(gate.covered, signals)];
  if (english && covered < thresholds.decline) return { action: "decline", reason: "not_covered", confidence };
  const weak = confidence < (followUp ? rounded(thresholds.quote + rules.followUp * (1 - thresholds.quote)) : thresholds.quote);

  function doubt() {
    if (signals.page_coverage < thresholds.coverage) return english ? "missing_terms" : "other_language";
    if (weak && covered < 0.5) return "weak_match";
    if (signals.margin < thresholds.margin) return "ambiguous";
    if (signals.substance < thresholds.thin) return "thin_section";
    if (weak) return signals.missing_from_page >= 0.5 ? "missing_terms" : "weak_match";
    return null;
  }

  const reason = NEVER_QUOTED[kind] ?? doubt();
  return { action: reason ? "escalate" : "quote", reason, confidence };
}
