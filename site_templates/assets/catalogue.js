// Finding pieces. The catalogue is cut into shards, newest first, and only those needed are fetched.

import { favourites } from "./favourites.js";
import { SITE, once, unpacked } from "./files.js";
import { searcher } from "./search.js";

const EXACT = ["kind", "model", "key", "mode", "metre", "night", "tune"];
const byName = new Intl.Collator("de").compare;
const ORDERS = new Map([
  ["oldest", (one, other) => one.number - other.number],
  ["name", (one, other) => byName(one.name, other.name)],
  ["shortest", (one, other) => one.seconds - other.seconds],
  ["longest", (one, other) => other.seconds - one.seconds],
]);

const shard = once(async (number) => JSON.parse(await unpacked(new URL(`catalogue/${number}.json.gz`, SITE))));

/** Whether a piece passes the filters in `state`, a URLSearchParams. */
function filterFor(state) {
  const kept = state.get("favourites") && favourites();
  const found = searcher(state.get("q") ?? "");
  const demands = EXACT.filter((name) => state.get(name)).map((name) => [name, state.get(name)]);
  return (piece) =>
    demands.every(([name, value]) => piece[name] === value || (name === "mode" && piece.third === value)) &&
    (!kept || kept.has(piece.id)) && found(piece);
}

async function collect(state, shards, matches, isEnough) {
  const order = ORDERS.get(state.get("sort"));
  const pieces = [];
  let read = 0;
  while (read < shards && (order || !isEnough(pieces))) {
    pieces.push(...(await shard(read++)).filter(matches));
  }
  return { pieces: order ? pieces.sort(order) : pieces, complete: read === shards };
}

/**
 * The pieces that match `state`, a URLSearchParams, in its order: at least `wanted` if there are
 * that many. `complete` says whether they are all of them.
 */
export function find(state, shards, wanted) {
  return collect(state, shards, filterFor(state), (pieces) => pieces.length >= wanted);
}

/**
 * The match after `piece` (`step` 1) or before it (-1), if there is one. The piece itself
 * need not match any more. The one numbered `passedOver` is left out.
 */
export async function neighbour(state, shards, piece, step, passedOver) {
  const passes = filterFor(state);
  const isIt = ({ number }) => number === piece.number;
  const matches = (other) => isIt(other) || (other.number !== passedOver && passes(other));
  const { pieces } = await collect(state, shards, matches, (found) => found.slice(0, -1).some(isIt));
  return pieces[pieces.findIndex(isIt) + step];
}
