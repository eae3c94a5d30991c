// After a round: the score, each answer with both pieces, and the paper's rates.
import { element } from "../dom.js";
import { isRight } from "./log.js";
import { SIDES, TYPE_NAMES, byId, counted, terms } from "./terms.js";
import { inMemory } from "./tracks.js";

const rightIn = (answers) => answers.filter(isRight).length;
const percent = (share) => `${Math.round(100 * share)}%`;
const wasHeard = (answer) => answer.plays_a > 0 && answer.plays_b > 0;

/** The chance of at least `right` heads in `total` tosses. Logarithms, since 2^-1075 is zero. */
function byChance(right, total) {
  let [sum, logTerm] = [0, -total * Math.LN2];
  for (let heads = 0; heads <= total; heads += 1) {
    if (heads >= right) sum += Math.exp(logTerm);
    logTerm += Math.log((total - heads) / (heads + 1));
  }
  return sum;
}

function againstGuessing(answers) {
  const [right, total] = [rightIn(answers), answers.length];
  const chance = byChance(right, total);
  const often = chance < 0.01 ? "under 1%" : chance > 0.99 ? "over 99%" : percent(chance);
  const tail = right ? `, and ${right}${right < total ? " or more" : ""} in ${often} of tries` : "";
  return `Guessing would score ${total / 2} on average${tail}.`;
}

function attribution({ type, model, piece }) {
  const wrote = type === "SATB" ? "a new chorale" : TYPE_NAMES.get(type).toLowerCase();
  const words = `${wrote} by ${model}`;
  // An imported log may say anything, and only one of our own addresses becomes a link.
  return /^pieces\/[0-9a-f]+$/.test(piece) ? element("a", { href: `../${piece}/index.html` }, words) : words;
}

function figure(answer, side, question, onMissing) {
  const isBach = side === answer.bach_side;
  const who = isBach ? "Bach" : "Machine";
  const caption = element(
    "figcaption",
    {},
    element("strong", {}, `${side}: ${who}`),
    side === answer.answer ? element("span", { class: "yours caps" }, "your choice") : "",
    element("span", { class: "source" }, isBach ? [question?.hymn, answer.chorale].filter(Boolean).join(", ") : attribution(answer)),
  );
  if (!question) return element("figure", {}, caption);
  const track = `tracks/${question.tracks[isBach ? question.bach : 1 - question.bach]}`;
  const name = `pair ${answer.position}, ${side}: ${who}`;
  // Both are fetched now, since a later night may take them away while the page is still open.
  const audio = element("audio", { controls: "", preload: "metadata", "aria-label": `Play ${name}` });
  const score = element("img", { class: "engraving", src: `${track}.svg`, alt: `Score of ${name}` });
  inMemory(`${track}.mp3`).then(
    (copy) => (audio.src = copy),
    () => {
      Object.assign(audio, { preload: "none", src: `${track}.mp3` });
      onMissing();
    },
  );
  score.addEventListener("error", onMissing);
  return element("figure", {}, caption, audio, score);
}

function verdict(answer, questions, onMissing) {
  const question = questions.find(({ id }) => id === answer.question);
  const right = isRight(answer);
  const summary = element(
    "summary",
    {},
    element("span", { class: `mark ${right ? "right" : "wrong"}` }, right ? "Right" : "Wrong"),
    ` Pair ${answer.position}: Bach was ${answer.bach_side} `,
    element("span", { class: "muted made" }, TYPE_NAMES.get(answer.type)),
  );
  const gone = "A later night has replaced this pair, so its sound and scores are no longer here.";
  const details = element(
    "details",
    { class: "verdict" },
    summary,
    element("div", { class: "both" }, ...SIDES.map((side) => figure(answer, side, question, onMissing))),
    question ? "" : element("p", { class: "muted" }, gone),
  );
  details.open = answer.position === 1;
  return details;
}

const tick = (answer) =>
  isRight(answer) ? element("span", { class: "right" }, "✓") : element("span", { class: "wrong" }, "×");

function comparison(answers) {
  return [...TYPE_NAMES].map(([type, name]) => {
    const own = answers.filter((answer) => answer.type === type);
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      element("td", {}, own.length ? `${rightIn(own)} of ${own.length}` : "not asked"),
      element("td", {}, percent(terms.paper[type])),
    );
  });
}

function standing(rounds) {
  const all = rounds.flat();
  if (rounds.length > 1) {
    return `Over ${rounds.length} rounds you have ${rightIn(all)} of ${all.length}. ${againstGuessing(all)}`;
  }
  return all.every(wasHeard) ? "" : "Some pieces were not played, so a study would not count this run.";
}

const silenceAllBut = (playing) =>
  byId("reveal").querySelectorAll("audio").forEach((audio) => audio !== playing && audio.pause());
byId("reveal").addEventListener("play", ({ target }) => silenceAllBut(target), true);

let shown = "";

/** Show the last of the listener's finished `rounds`; with none, fall silent. `onMissing` is told of a lost file. */
export function showReveal(rounds, questions, left, onMissing) {
  const state = JSON.stringify([rounds, questions, left]);
  if (state === shown) return;
  shown = state;
  silenceAllBut(null);
  const answers = rounds.at(-1) ?? [];
  byId("verdicts").replaceChildren(...answers.map((answer) => verdict(answer, questions, onMissing)));
  if (!answers.length) return;
  byId("reveal-round").textContent = `Round ${answers[0].round}`;
  byId("reveal-heading").textContent = `You found Bach in ${rightIn(answers)} of ${answers.length}`;
  byId("marks").replaceChildren(...answers.map(tick));
  byId("guessing").textContent = againstGuessing(answers);
  byId("standing").textContent = standing(rounds);
  byId("again").textContent = `Another round (${counted(left, "pair")} left)`;
  byId("again").hidden = !left;
  byId("spent").hidden = Boolean(left);
  byId("comparison").tBodies[0].replaceChildren(...comparison(rounds.flat()));
}
