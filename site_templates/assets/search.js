// Matching what people type against a piece of the catalogue.

/**
 * @typedef {object} Card
 * @property {number} number
 * @property {string} id
 * @property {string} name
 * @property {string} genre
 * @property {string} kind
 * @property {string} model
 * @property {string} key
 * @property {string} mode
 * @property {string} metre
 * @property {string} night
 * @property {string} [keywords] other names of the tune, credits and the stanza's metre
 */

/** @type {Record<string, string>} */
const OTHER_WORDS = {
  chorale: "chorales hymns",
  harmonization: "harmonizations harmonisations harmonized harmonised hymns settings",
  melody: "melodies violoncello solo",
};
const FILLERS = new Set(["in", "of", "by", "for", "the"]);
// A key or a number matches only a whole word: "g" is not in "Goldenberg", nor 26 in BWV 269.
const WHOLE = /^([a-g][b#]?|(bwv|no)?\d[\d.]*)$/;

/**
 * Cuts text into words, whatever its case, accents and punctuation. "Bb", "B flat" and "B♭" come
 * out alike, as do "Gm" and "G-minor", and "No 20", "no. 20" and "#20".
 * @param {string} text
 */
function wordsOf(text) {
  return text
    .normalize("NFKD")
    .replace(/\p{M}|['’]/gu, "")
    .toLowerCase()
    .replaceAll("ß", "ss")
    .replace(/\b([a-g])(?:♭|[ -]?flat\b)/g, "$1b")
    .replace(/\b([a-g])(?:♯|[ -]?sharp\b)/g, "$1#")
    .replace(/\b([a-g][b#]?)[ -]?(?:moll|min)\b/g, "$1 minor")
    .replace(/\b([a-g][b#]?)[ -]?(?:dur|maj)\b/g, "$1 major")
    .replace(/^\s*([a-g][b#]?)m\s*$/, "$1 minor")
    .replace(/\bbwv[\s.-]*(?=\d)/g, "bwv")
    .replace(/(?:\b(?:no|nr|number)\.?|(?<!\w)#)\s*(?=\d)/g, "no")
    .split(/(?:[^\p{L}\p{N}#/.-]|(?<!\d)[.-]|[.-](?!\d))+/u)
    .filter(Boolean);
}

/** @type {WeakMap<Card, string>} */
const indexed = new WeakMap();

/**
 * Lists all the words that find a piece, each between spaces.
 * @param {Card} piece
 */
function indexOf({ number, id, name, genre, kind, model, key, mode, metre, night, keywords = "" }) {
  const names = `${name} ${keywords}`;
  // Without umlauts on the keyboard, German is typed with an e after the vowel.
  const spelledOut = names.normalize("NFD").replaceAll("\u0308", "e");
  const words = wordsOf([names, spelledOut, genre, OTHER_WORDS[kind], key, mode, metre, model, night, id].join(" ; "));
  const works = words.filter((word) => /^bwv\d/.test(word)).flatMap((word) => [word, word.split(".")[0]]);
  return ` ${[number, `no${number}`, ...words, ...works, ...works.map((work) => work.slice(3))].join(" ")} `;
}

/**
 * Makes the test of whether a piece has all the words of a query.
 * @param {string} query
 * @returns {(piece: Card) => boolean}
 */
export function searcher(query) {
  const wanted = wordsOf(query)
    .filter((word) => !FILLERS.has(word))
    .map((word) => (WHOLE.test(word) ? ` ${word} ` : word));
  return (piece) =>
    wanted.every((word) => {
      const words = indexed.get(piece) ?? indexOf(piece);
      indexed.set(piece, words);
      return words.includes(word);
    });
}
