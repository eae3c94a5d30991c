// Finding pieces. The catalogue is cut into shards, newest first, and only those needed are fetched.

import { favourites } from "./favourites.js";
import { SITE, once, unpacked } from "./files.js";

const EXACT = ["kind", "model", "key", "mode", "metre", "night"];
const byName = new Intl.Collator("de").compare;
const ORDERS = new Map([
  ["oldest", (one, other) => one.number - other.number],
  ["name", (one, other) => byName(one.name, other.name)],
  ["shortest", (one, other) => one.seconds - other.seconds],
  ["longest", (one, other) => other.seconds - one.seconds],
]);

const shard = once(async (number) => JSON.parse(await unpacked(new URL(`catalogue/${number}.json.gz`, SITE))));

/** Text as people type it: any case, no accents, and "Bb", "B flat" and "B♭" alike. */
function plain(text) {
  return text
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replaceAll("ß", "ss")
    .replace(/\b([a-g])(?:♭|[ -]?flat\b)/g, "$1b")
    .replace(/\b([a-g])(?:♯|[ -]?sharp\b)/g, "$1#")
    .replace(/\bbwv\s*/g, "bwv")
    .replace(/\bno\.\s*/g, "");
}

// A key or a number matches only a whole word: "g" is not in "Goldenberg", nor 26 in BWV 269.
const isWhole = (word) => /^([a-g][b#]?|(bwv)?\d[\d.]*)$/.test(word);

function searcher(query) {
  const words = plain(query).split(/\s+/).filter(Boolean);
  return (piece) => {
    if (!words.length) return true;
    const { number, name, genre, key, mode, metre, model, night, id } = piece;
    const text = plain(`${number} ${name} ${genre} ${key} ${mode} ${metre} ${model} ${night} ${id}`);
    const wholeWords = text.split(" ").flatMap((word) => [word, word.replace("bwv", "")]);
    wholeWords.push(...wholeWords.map((word) => word.split(".")[0]));
    return words.every((word) => (isWhole(word) ? wholeWords : text).includes(word));
  };
}

/**
 * The pieces that match `state`, a URLSearchParams, in its order: at least `wanted` if there are
 * that many. `complete` says whether they are all of them.
 */
export async function find(state, shards, wanted) {
  const order = ORDERS.get(state.get("sort"));
  const kept = state.get("favourites") && favourites();
  const found = searcher(state.get("q") ?? "");
  const demands = EXACT.filter((name) => state.get(name)).map((name) => [name, state.get(name)]);
  const matches = (piece) =>
    demands.every(([name, value]) => piece[name] === value) && (!kept || kept.has(piece.id)) && found(piece);
  const pieces = [];
  let read = 0;
  while (read < shards && (order || pieces.length < wanted)) {
    pieces.push(...(await shard(read++)).filter(matches));
  }
  return { pieces: order ? pieces.sort(order) : pieces, complete: read === shards };
}
