// How long a pair is open. Each opening of it, in any tab, notes its own span of time under a key
// of its own, and time in which several were open counts once.
import * as shelf from "./shelf.js";
import { terms } from "./terms.js";

export const SPAN = "span:";

const spanNames = () => shelf.names().filter((name) => name.startsWith(SPAN));

/**
 * Notes that a turn has been open in this tab from `since`, in milliseconds, until now.
 * @param {string} turn
 * @param {number} since
 */
export function noteSpan(turn, since) {
  shelf.write(`${SPAN}${since}`, { version: terms.version, turn, since, until: Date.now() });
}

/**
 * Measures the union of a turn's spans.
 * @param {string} turn
 */
export function secondsOpen(turn) {
  const spans = spanNames()
    .map(shelf.read)
    .filter((span) => span?.turn === turn && span.since <= span.until)
    .sort((one, other) => one.since - other.since);
  let [total, reached] = [0, 0];
  for (const { since, until } of spans) {
    total += Math.max(0, until - Math.max(since, reached));
    reached = Math.max(reached, until);
  }
  return total / 1000;
}

export const clearSpans = () => spanNames().forEach(shelf.remove);
