// The log as a file, and back. generator/site/quiz/results/logs.py reads the same two forms.
import { FIELDS, isAnswer, isNewer, isRight } from "./log.js";
import { terms } from "./terms.js";

export const LARGEST_FILE = 20e6;
const NUMBERS = ["version", "round", "position", "pairs", "plays_a", "plays_b", "seconds"];
const COLUMNS = [...Object.keys(FIELDS), "correct"];

const marked = (answer) => ({ ...answer, correct: isRight(answer) });

export function toJson({ answers, damaged, newer }) {
  const log = { format: terms.format, version: terms.version, answers: answers.map(marked) };
  const unreadable = [...damaged, ...newer];
  return `${JSON.stringify(unreadable.length ? { ...log, unreadable } : log, null, 1)}\n`;
}

function cell(value) {
  // An apostrophe stops a spreadsheet from running imported text as a formula.
  const text = String(value).replace(/^(?=[\s=+\-@'])/, "'");
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function toCsv({ answers }) {
  const rows = answers.map(marked).map((answer) => COLUMNS.map((column) => answer[column]));
  return [COLUMNS, ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

function rowsOf(text, separator) {
  const cells = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\r\\n]*))(${separator}|[\\r\\n]+|$)`, "g");
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(cells)) {
    const value = (quoted?.replaceAll('""', '"') ?? bare).trim();
    rows.at(-1).push(value.replace(/^'(?=[\s=+\-@'])/, ""));
    if (end !== separator) rows.push([]);
  }
  return rows.filter((row) => row.some(Boolean));
}

function fromCsv(text) {
  const [header = [], ...rows] = rowsOf(text, text.match(/[,;\t]/)?.[0] ?? ",");
  if (!Object.keys(FIELDS).every((field) => header.includes(field))) return undefined;
  const typed = (name, value) =>
    NUMBERS.includes(name) ? Number(value?.replace(",", ".") || NaN) : value;
  return rows.map((row) => Object.fromEntries(header.map((name, i) => [name, typed(name, row[i])])));
}

function fromJson(text) {
  try {
    const log = JSON.parse(text);
    if (log.format !== terms.format) return undefined;
    // What the exporting browser could not read counts as damaged.
    return isNewer(log) ? [log] : log.answers.concat(log.unreadable ?? []);
  } catch {
    return undefined;
  }
}

/** The answers in an exported file and how many are damaged, or else a `refusal`. */
export function readExport(text) {
  const records = text.trimStart().startsWith("{") ? fromJson(text) : fromCsv(text);
  if (!Array.isArray(records)) return { refusal: "it is not a whole log exported by this quiz" };
  if (records.some(isNewer)) return { refusal: "it comes from a newer version of the quiz" };
  const answers = records.filter(isAnswer);
  return { answers, damaged: records.length - answers.length };
}
