// Who is listening, which pairs they get, and how far they are. All of it is read from the shelf
// each time, so a reload or a second tab finds the same place.
import { addAnswer, readLog, wasAnswered } from "./log.js";
import * as shelf from "./shelf.js";
import { clearSpans, noteSpan, secondsOpen } from "./stopwatch.js";
import { SIDES, terms } from "./terms.js";

const random = () => crypto.getRandomValues(new Uint32Array(1))[0];
// The letter keeps a spreadsheet from taking an id for a number. Ids sort by their time.
const newId = (letter) =>
  `${letter}-${Date.now().toString(36)}-${random().toString(36)}${random().toString(36)}`;
const sortedBy = (items, rank) =>
  items.map((item) => [rank(item), item]).sort(([a], [b]) => a - b).map(([, item]) => item);

const keep = (name, value) => shelf.write(name, { version: terms.version, ...value });
function kept(name) {
  const value = shelf.read(name);
  return value?.version === terms.version ? value : null;
}

/** The person at the keys: after an import into an empty browser, whoever answered last. */
export function listener() {
  const stored = kept("listener");
  const { person, age, experience } =
    (typeof stored?.person === "string" ? stored : readLog().answers.at(-1)) ?? {};
  const surveyed = terms.ages.includes(age) && terms.experience.includes(experience);
  return surveyed ? { person, age, experience } : { person };
}

export function introduce(age, experience) {
  keep("listener", { person: listener().person ?? newId("p"), age, experience });
}

export const changeListener = () => keep("listener", { person: newId("p") });

/** The listener's rounds that were played to the end, and so revealed, oldest first. */
export function finishedRounds() {
  const { person } = listener();
  const own = readLog().answers.filter((answer) => answer.person === person);
  const ended = new Set(own.filter((a) => wasAnswered(a.run, a.pairs)).map((a) => a.run));
  return [...ended].map((run) => own.filter((answer) => answer.run === run));
}

/** The questions still to be heard, shuffled; those with a piece that may be known come last. */
export function unheard(questions) {
  const revealed = finishedRounds().flat();
  const pieces = new Set(revealed.map((answer) => answer.piece));
  const chorales = new Set(revealed.map((answer) => answer.chorale));
  const left = questions.filter((question) => !pieces.has(question.piece));
  return sortedBy(sortedBy(left, random), (question) => chorales.has(question.chorale));
}

function take(questions, fits) {
  const index = questions.findIndex(fits);
  return index < 0 ? undefined : questions.splice(index, 1)[0];
}

const planned = ({ id, type }) => ({ question: id, type, swapped: random() % 2 === 1 });

/** Plan the paper's five pairs, or as near as the questions that are left allow. */
export function startRound(questions) {
  const left = unheard(questions);
  const chosen = terms.run
    .map((types) => take(left, (question) => types.includes(question.type)))
    .map((question) => question ?? left.shift())
    .filter(Boolean);
  if (!chosen.length || openRun()) return;
  const round = 1 + Math.max(0, ...finishedRounds().map(([answer]) => answer.round));
  const plan = sortedBy(chosen, random).map(planned);
  keep("listener", listener());
  keep("run", { id: newId("r"), person: listener().person, round, plan });
}

/** The round in progress, with the answers given so far and the `position` that is asked now. */
export function openRun() {
  const run = kept("run");
  const sound =
    typeof run?.id === "string" &&
    Number.isInteger(run.round) &&
    Array.isArray(run.plan) &&
    run.plan.every((step) => typeof step?.question === "string");
  const { person, age } = listener();
  if (!sound || !age || run.person !== person) return null;
  const given = readLog().answers.filter((answer) => answer.run === run.id);
  let position = run.plan.length;
  while (position && !wasAnswered(run.id, position)) position -= 1;
  return position < run.plan.length ? { ...run, given, position: position + 1 } : null;
}

export const isStale = (run, questions) =>
  run.plan.slice(run.position - 1).some((step) => !questions.some(({ id }) => id === step.question));

/** Put like for like in place of questions that a later night has taken away. Says if it could. */
export function mend({ given, position, ...run }, questions) {
  const left = unheard(questions).filter(
    ({ id, piece }) =>
      !run.plan.some((step) => step.question === id) && !given.some((a) => a.piece === piece),
  );
  const plan = run.plan.map((step, index) => {
    if (index < position - 1 || questions.some(({ id }) => id === step.question)) return step;
    const types = terms.run.find((place) => place.includes(step.type)) ?? [];
    const other = take(left, ({ type }) => types.includes(type)) ?? left.shift();
    return other && planned(other);
  });
  if (plan.every(Boolean)) keep("run", { ...run, plan });
  else shelf.remove("run");
  return plan.every(Boolean);
}

/**
 * Go on from imported answers: as their last listener, unless the one at the keys has answered
 * too, and in that listener's unfinished round. Returns a sentence about such a round, or "".
 */
export function resume(imported, questions) {
  const last = imported.toSorted((a, b) => (a.run < b.run ? -1 : 1)).at(-1);
  if (!last) return "";
  const { answers } = readLog();
  const { person, age, experience, run: id, round, pairs } = last;
  if (!answers.some((answer) => answer.person === listener().person)) keep("listener", { person, age, experience });
  if (wasAnswered(id, pairs)) return "";
  const given = answers.filter((answer) => answer.run === id);
  const isLatest = answers.findLast((answer) => answer.person === listener().person)?.run === id;
  if (!isLatest) return "Its last round is unfinished. To go on with it, press New listener and import it again.";
  if (openRun()?.id !== id) {
    // The places that the answers leave get no question here: mend() finds them one.
    const places = [...terms.run];
    for (const { type } of given) take(places, (types) => types.includes(type));
    const plan = Array.from({ length: Math.min(pairs, terms.run.length) }, (_, index) => {
      const { question = "", type = places.splice(random() % places.length, 1)[0]?.[0] } =
        given.find(({ position }) => position === index + 1) ?? {};
      return { question, type };
    });
    keep("run", { id, person, round, plan });
  }
  const run = openRun();
  if (run && mend(run, questions)) return `The unfinished round goes on at pair ${run.position}.`;
  return "Its last round is unfinished, and too few pairs are left here to finish it.";
}

/** The question that is asked now: its tracks as A and B, and its tally of plays and time. */
export function turnOf(run, questions) {
  const { question: id, swapped } = run.plan[run.position - 1];
  const question = questions.find((candidate) => candidate.id === id);
  const name = `${run.id}:${run.position}:${id}`;

  function tally() {
    const stored = kept("tally");
    const count = (field) => (stored?.turn === name && stored[field] > 0 ? +stored[field] : 0);
    return { plays_a: count("plays_a"), plays_b: count("plays_b"), seconds: count("seconds") };
  }

  return {
    name,
    position: run.position,
    pairs: run.plan.length,
    round: run.round,
    sameTune: question.type !== "SATB",
    tracks: swapped ? [...question.tracks].reverse() : question.tracks,
    tally,
    add(field, amount) {
      // A tab that has fallen behind must not write over the next pair's tally.
      if (wasAnswered(run.id, run.position)) return;
      keep("tally", { turn: name, ...tally(), [field]: tally()[field] + amount });
    },
    openSince(since) {
      if (!wasAnswered(run.id, run.position)) noteSpan(name, since);
    },
    answer(side) {
      // Only a tally that the first release has stored holds seconds of its own.
      const seconds = tally().seconds + secondsOpen(name);
      if (!wasAnswered(run.id, run.position)) clearSpans();
      return addAnswer({
        version: terms.version,
        ...listener(),
        run: run.id,
        round: run.round,
        position: run.position,
        pairs: run.plan.length,
        question: id,
        type: question.type,
        model: question.model,
        piece: question.piece,
        chorale: question.chorale,
        bach_side: SIDES[swapped ? 1 - question.bach : question.bach],
        ...tally(),
        seconds: Math.round(10 * seconds) / 10,
        answer: side,
        answered: new Date().toISOString(),
      });
    },
  };
}
