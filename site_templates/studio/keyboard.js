// Entering a tune note by note, on the piano on the screen or with the letters of a computer's keys.

import { button, byId, isTyping, onClick, part } from "./page.js";
import { sound } from "./stage.js";

/** @typedef {import("./types.js").Entry} Entry */
/** @typedef {import("./types.js").EnteredNote} EnteredNote */

const LETTERS = { c: 0, d: 2, e: 4, f: 5, g: 7, a: 9, b: 11 };
const [LOWEST, HIGHEST, MIDDLE] = [21, 108, 67];

/** @type {Entry} */
export const BLANK_ENTRY = { title: "", key: "C major", metre: "4/4", pickup: 0, notes: [] };

/**
 * Finds the note of a letter that is in the key signature and nearest to the last note.
 * @param {keyof typeof LETTERS} letter
 * @param {number} signature
 * @param {number} near
 */
function pitchOf(letter, signature, near) {
  const place = "fcgdaeb".indexOf(letter);
  const pitchClass = LETTERS[letter] + Number(place < signature) - Number(6 - place < -signature);
  return pitchClass + 12 * Math.round((near - pitchClass) / 12);
}

/**
 * @param {import("./session.js").Session} session
 * @param {import("./stage.js").Stage} stage
 */
export function offerKeyboard(session, stage) {
  const fields = byId("entry", HTMLFormElement);
  const lengths = [...part("lengths").querySelectorAll("input")];
  const dot = byId("dotted", HTMLInputElement);
  let octave = 0;

  /**
   * Changes the notes round the selected one, or else round the last.
   * @param {(notes: EnteredNote[], at: number) => number} change Works in place; gives the next `at`.
   */
  const edit = (change) =>
    session.rewrite((/** @type {Entry} */ entry) => {
      const { selection } = stage;
      const notes = [...entry.notes];
      let end = 0;
      const selected = notes.findIndex(([, length]) => selection && selection.tick < (end += length));
      const at = change(notes, selected < 0 ? notes.length - 1 : selected);
      const tick = notes.slice(0, at).reduce((sum, [, length]) => sum + length, 0);
      if (selection) stage.selection = at < 0 || at >= notes.length - 1 ? null : { ...selection, tick };
      return { ...entry, notes };
    });

  /** @param {(last: number) => number | null} choose Gives the pitch, or null for a rest. */
  const add = (choose) => {
    const length = Number(lengths.find(({ checked }) => checked)?.value) * (dot.checked ? 1.5 : 1);
    dot.checked = false;
    edit((notes, at) => {
      const pitch = choose(notes.slice(0, at + 1).findLast(([sung]) => sung)?.[0] ?? MIDDLE);
      notes.splice(at + 1, 0, [pitch && Math.max(LOWEST, Math.min(pitch, HIGHEST)), length, false]);
      return at + 1;
    });
  };
  const heard = (/** @type {number} */ pitch) => {
    sound([pitch]);
    return pitch;
  };
  /** @param {(note: EnteredNote) => EnteredNote[]} replace */
  const alter = (replace) =>
    edit((notes, at) => {
      const others = at < 0 ? [] : replace(notes[at]);
      notes.splice(Math.max(at, 0), 1, ...others);
      return at + others.length - 1;
    });
  const shift = (/** @type {number} */ by) =>
    alter(([pitch, ...rest]) => [[pitch && heard(Math.max(LOWEST, Math.min(pitch + by, HIGHEST))), ...rest]]);
  const actions = {
    rest: () => add(() => null),
    fermata: () => alter(([pitch, length, held]) => [[pitch, length, !held]]),
    erase: () => alter(() => []),
  };
  for (const [id, action] of Object.entries(actions)) onClick(id, action);

  const keys = [...part("piano").querySelectorAll("button")];
  const label = () => {
    for (const key of keys) {
      const name = `${key.dataset.name}${Math.floor(Number(key.value) / 12) - 1 + octave}`;
      key.setAttribute("aria-label", name);
      key.textContent = key.dataset.name === "C" ? name : "";
    }
    [button("octave-down").disabled, button("octave-up").disabled] = [octave === -2, octave === 1];
  };
  const moveOctave = (/** @type {number} */ by) => {
    octave += by;
    label();
  };
  label();
  onClick("octave-down", () => moveOctave(-1));
  onClick("octave-up", () => moveOctave(1));
  for (const key of keys) {
    key.addEventListener("click", () => {
      const pitch = heard(Number(key.value) + 12 * octave);
      add(() => pitch);
    });
  }

  const keyMenu = byId("entry-key", HTMLSelectElement);
  /** @param {KeyboardEvent} event */
  const actionOf = ({ key, shiftKey, target }) => {
    const letter = key.toLowerCase();
    if (Object.hasOwn(LETTERS, letter)) {
      const signature = Number(keyMenu.selectedOptions[0]?.dataset.signature);
      return () => add((last) => heard(pitchOf(/** @type {keyof typeof LETTERS} */ (letter), signature, last)));
    }
    if (/^[1-5]$/.test(key)) return () => (lengths[Number(key) - 1].checked = true);
    if (key.startsWith("Arrow") && target instanceof HTMLInputElement) return undefined;
    return {
      arrowup: () => shift(shiftKey ? 12 : 1),
      arrowdown: () => shift(shiftKey ? -12 : -1),
      ".": () => (dot.checked = !dot.checked),
      r: actions.rest,
      h: actions.fermata,
      backspace: actions.erase,
      delete: actions.erase,
    }[letter];
  };
  document.addEventListener("keydown", (event) => {
    const isOpen = session.work?.origin.kind === "notes" && !session.work.setting;
    const isOthers = !isOpen || isTyping(event) || event.ctrlKey || event.metaKey || event.altKey;
    const action = isOthers ? undefined : actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });

  fields.addEventListener("submit", (event) => event.preventDefault());
  fields.addEventListener("change", () => {
    const { title, key, metre, pickup } = Object.fromEntries(new FormData(fields));
    session.rewrite((entry) => ({ ...entry, title, key, metre, pickup: Number(pickup) }));
  });
  let count = Infinity;
  session.addEventListener("opened", () => (count = Infinity));
  session.addEventListener("shown", () => {
    const origin = session.work?.origin;
    if (origin?.kind !== "notes" || !session.isIdle) return;
    const isLonger = origin.content.notes.length > count;
    count = origin.content.notes.length;
    if (isLonger && !stage.selection) stage.piece?.score.systems.at(-1)?.row.scrollIntoView({ block: "nearest" });
    for (const name of /** @type {const} */ (["title", "key", "metre", "pickup"])) {
      const field = /** @type {HTMLInputElement} */ (fields.elements.namedItem(name));
      if (field !== document.activeElement || name !== "title") field.value = String(origin.content[name]);
    }
  });
}
