// What the widget says, in the owner's words where they gave any.

const SLOT = /\{([a-z_]+)\}/g;

/** @param {Record<string, string>} defaults @param {(Record<string, unknown> | undefined)[]} layers @returns {Say} */
export function createStrings(defaults, layers) {
  const texts = new Map(Object.entries(defaults));
  for (const [key, text] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const fault = faultOf(defaults, key, text);
    if (fault) console.warn(`Quoth: strings.${key} ${fault}`);
    else texts.set(key, String(text));
  }
  return (key, values = {}) => texts.get(key)?.replace(SLOT, (_, slot) => String(values[slot])) ?? "";
}

/** @param {Record<string, string>} defaults @param {string} key @param {unknown} text */
function faultOf(defaults, key, text) {
  if (!Object.hasOwn(defaults, key)) return `is no string of Quoth's. Use one of: ${Object.keys(defaults).join(", ")}.`;
  if (typeof text !== "string") return `must be text, not ${JSON.stringify(text)}.`;
  const unknown = text.match(SLOT)?.find((slot) => !defaults[key].includes(slot));
  return unknown && `has no value ${unknown}. Take it out.`;
}
