// The answer log. Each answer is one flat, self-contained record under a key of its own, so
// tabs never write over each other, damage stays local, and no record needs the night's questions.
import * as shelf from "./shelf.js";
import { SIDES, TYPE_NAMES, terms } from "./terms.js";

const text = (value) => typeof value === "string" && value !== "" && value.length <= 200;
const from = (least) => (value) => Number.isInteger(value) && value >= least;
const oneOf = (choices) => (value) => choices.includes(value);

export const FIELDS = {
  version: oneOf([terms.version]),
  person: text,
  age: oneOf(terms.ages),
  experience: oneOf(terms.experience),
  run: text,
  round: from(1),
  position: from(1),
  pairs: from(1),
  question: text,
  type: oneOf([...TYPE_NAMES.keys()]),
  model: text,
  piece: text,
  chorale: text,
  bach_side: oneOf(SIDES),
  plays_a: from(0),
  plays_b: from(0),
  seconds: (value) => Number.isFinite(value) && value >= 0,
  answer: oneOf(SIDES),
  answered: text,
};

export const isAnswer = (value) =>
  Object.entries(FIELDS).every(([field, holds]) => holds(value?.[field])) &&
  value.position <= value.pairs;
export const isNewer = (value) => value?.version > terms.version;
export const isRight = (answer) => answer.answer === answer.bach_side;

const nameOf = ({ run, position }) => `answer:${run}:${position}`;
const trimmed = (answer) => Object.fromEntries(Object.keys(FIELDS).map((f) => [f, answer[f]]));

/** The answers, oldest first, and the text of the entries that are damaged or too new to read. */
export function readLog() {
  const log = { answers: [], damaged: [], newer: [] };
  for (const name of shelf.names().filter((name) => name.startsWith("answer:"))) {
    const value = shelf.read(name);
    if (isAnswer(value)) log.answers.push(value);
    else log[isNewer(value) ? "newer" : "damaged"].push(shelf.readText(name));
  }
  log.answers.sort((a, b) => (a.run === b.run ? a.position - b.position : a.run < b.run ? -1 : 1));
  return log;
}

/** Add an answer unless its place is taken, for there is no going back. Says which it was. */
export function addAnswer(answer) {
  const there = shelf.read(nameOf(answer));
  if (isAnswer(there) || isNewer(there)) return false;
  shelf.write(nameOf(answer), trimmed(answer));
  return true;
}

/** Whether a run's pair has been answered, even if the entry has since been damaged. */
export const wasAnswered = (run, position) => Boolean(shelf.readText(nameOf({ run, position })));

export const clearLog = () => shelf.names().forEach(shelf.remove);
