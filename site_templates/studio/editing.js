// What can be done with a selection: other versions of its bars, a chord, a note moved by hand.

import { element } from "../assets/dom.js";
import { button, byId, complain, onClick, part } from "./page.js";
import { sound } from "./stage.js";

/** @typedef {import("./session.js").Session} Session */
/** @typedef {import("./stage.js").Stage} Stage */
/** @typedef {import("./types.js").Work} Work */

/**
 * @param {Session} session
 * @param {Stage} stage
 * @returns {() => void} Brings the panel up to date.
 */
function offerVersions(session, stage) {
  /** @type {{ of: Work | null, versions: Work[], attempt: number }} */
  let found = { of: null, versions: [], attempt: 0 };
  const close = () => {
    found = { ...found, versions: [] };
    if (session.trial) session.tryOut(null);
    show();
  };
  const hear = (/** @type {Work | null} */ version) => session.tryOut(version).then(() => stage.selection && stage.playSelection());
  const choices = [...part("version-choices").querySelectorAll("button")];
  const show = () => {
    if (found.of !== session.work) found = { of: session.work, versions: [], attempt: 0 };
    const versions = [null, ...found.versions];
    part("studio").classList.toggle("auditioning", found.versions.length > 0);
    choices.forEach((choice, at) => {
      choice.hidden = at >= versions.length;
      choice.setAttribute("aria-pressed", String(versions[at] === session.trial));
    });
    button("use-version").disabled = !session.trial;
  };
  const draw = async () => {
    const { first, last } = stage.selection ?? {};
    if (first === undefined) return;
    await session.inTurn(async () => {
      complain("");
      const versions = await session.ask("versions", session.work, { first, last, attempt: found.attempt }, "Writing other versions");
      found = { of: session.work, versions, attempt: found.attempt + 1 };
      session.trial = versions[0];
    });
    if (session.trial) choices[1].focus({ preventScroll: true });
  };
  choices.forEach((choice, at) => choice.addEventListener("click", () => hear([null, ...found.versions][at])));
  onClick("other-versions", draw);
  onClick("more-versions", draw);
  onClick("use-version", () => session.keepTrial().then(() => part("score").focus({ preventScroll: true })));
  onClick("close-versions", () => {
    close();
    part("score").focus({ preventScroll: true });
  });
  stage.addEventListener("selected", close);
  return show;
}

/**
 * @param {Session} session
 * @param {Stage} stage
 * @returns {() => void} Brings the panel up to date.
 */
function offerChords(session, stage) {
  const [form, field] = [byId("chord-form", HTMLFormElement), byId("chord", HTMLInputElement)];
  const refuse = (/** @type {string} */ reason) => {
    part("chord-problem").textContent = reason;
    field.setAttribute("aria-invalid", String(Boolean(reason)));
  };
  field.addEventListener("input", () => refuse(""));
  stage.addEventListener("selected", () => refuse(""));
  const ask = (/** @type {string} */ chord) => {
    refuse("");
    if (stage.note) session.change("askChord", { tick: stage.note[0], chord }, session.shown?.setting ? "Writing the chord" : "", refuse);
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    ask(field.value);
  });
  onClick("ask-chord", () => {
    form.hidden = !form.hidden;
    button("ask-chord").setAttribute("aria-expanded", String(!form.hidden));
  });
  let offered = "";
  return () => {
    const tick = stage.note?.[0] ?? -1;
    const tune = session.view?.notes[session.shown?.setting?.tune ?? 0].find(([start, end]) => start <= tick && tick < end);
    const fitting = session.view?.chords.filter(([, tones]) => !tune || tones.includes(tune[2] % 12)).map(([numeral]) => numeral) ?? [];
    if (offered === String(fitting)) return;
    offered = String(fitting);
    const chips = fitting.map((numeral) => element("button", { class: "button", type: "button" }, numeral));
    chips.forEach((chip, at) => chip.addEventListener("click", () => ask(fitting[at])));
    part("usual-chords").replaceChildren(...chips);
  };
}

/**
 * @param {Session} session
 * @param {Stage} stage
 * @param {{ steps?: number, semitones?: number }} way
 */
async function move(session, stage, way) {
  if (!stage.selection || !session.shown?.setting) return;
  const { voice, tick } = stage.selection;
  await session.change("moveNote", { voice, tick, ...way });
  const chord = session.view?.notes.flatMap((notes) => notes.filter(([start, end]) => start <= tick && tick < end));
  if (session.isIdle && !stage.piece?.player.playing) sound(chord?.map(([, , pitch]) => pitch) ?? []);
}

/**
 * @param {Session} session
 * @param {Stage} stage
 * @param {KeyboardEvent} event
 * @returns {(() => unknown) | undefined} What a key does while the score has the focus.
 */
function actionOf(session, stage, { key, shiftKey, altKey }) {
  const { view } = session;
  const { selection, note } = stage;
  const way = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[key] ?? 0;
  if (!view) return undefined;
  const voices = view.notes.flatMap((notes, voice) => (notes.length ? voice : []));
  if (!selection || !note) return way ? () => stage.select(voices[0], view.notes[voices[0]][0][0]) : undefined;
  const { voice, first, last } = selection;
  if (key === "ArrowLeft" || key === "ArrowRight") {
    if (shiftKey) return () => stage.selectBars(first, Math.max(first, Math.min(last + way, view.bars[view.bars.length - 1][0])));
    return () => stage.select(voice, (view.notes[voice][view.notes[voice].indexOf(note) + way] ?? note)[0]);
  }
  if (way && altKey) {
    const other = voices[voices.indexOf(voice) + way] ?? voice;
    const near = view.notes[other].find(([, end]) => selection.tick < end) ?? view.notes[other][0];
    return () => stage.select(other, Math.max(near[0], Math.min(selection.tick, near[1] - 1)));
  }
  if (way) return () => move(session, stage, { steps: -way * (shiftKey ? 7 : 1) });
  return {
    "+": () => move(session, stage, { semitones: 1 }),
    "-": () => move(session, stage, { semitones: -1 }),
    Escape: () => stage.clear(),
  }[key];
}

/**
 * @param {Session} session
 * @param {Stage} stage
 */
function showSelection(session, stage) {
  const { view, shown } = session;
  const { selection, note } = stage;
  part("studio").classList.toggle("selecting", Boolean(note));
  if (!view || !selection || !note) return;
  const [start, , , name, bar, beat] = note;
  const voice = view.timeline.voices[selection.voice] ?? "tune";
  part("selected").textContent = `${voice[0].toUpperCase()}${voice.slice(1)} ${name}, ${bar ? `bar ${bar}` : "pickup"}, beat ${Number(beat.toFixed(2))}`;
  const isKept = shown?.setting?.kept.some((kept) => kept[0] === selection.voice && kept[1] === start);
  button("keep-note").setAttribute("aria-pressed", String(Boolean(isKept)));
  button("phrase-end").setAttribute("aria-pressed", String(view.phrases.some(([, end]) => end === note[1])));
  const numbers = [...new Set(view.bars.map(([number]) => number))];
  for (const end of /** @type {const} */ (["first", "last"])) {
    const menu = byId(`${end}-bar`, HTMLSelectElement);
    if (menu.length !== numbers.length || menu.options[0].value !== String(numbers[0])) {
      menu.replaceChildren(...numbers.map((number) => new Option(String(number))));
    }
    menu.value = String(selection[end]);
  }
}

/**
 * @param {Session} session
 * @param {Stage} stage
 */
export function offerEditing(session, stage) {
  const panels = [() => showSelection(session, stage), offerVersions(session, stage), offerChords(session, stage)];
  const show = () => panels.forEach((panel) => panel());
  session.addEventListener("shown", show);
  stage.addEventListener("selected", show);

  const [first, last] = [byId("first-bar", HTMLSelectElement), byId("last-bar", HTMLSelectElement)];
  first.addEventListener("change", () => stage.selectBars(+first.value, Math.max(+first.value, +last.value)));
  last.addEventListener("change", () => stage.selectBars(Math.min(+first.value, +last.value), +last.value));
  onClick("whole-phrase", () => stage.selectPhrase());
  onClick("deselect", () => {
    stage.clear();
    part("score").focus({ preventScroll: true });
  });
  onClick("note-up", () => move(session, stage, { steps: 1 }));
  onClick("note-down", () => move(session, stage, { steps: -1 }));
  onClick("note-sharp", () => move(session, stage, { semitones: 1 }));
  onClick("note-flat", () => move(session, stage, { semitones: -1 }));
  onClick("keep-note", () => session.change("toggleKept", { voice: stage.selection?.voice, tick: stage.selection?.tick }));
  onClick("phrase-end", () => session.change("togglePhraseEnd", { tick: stage.selection?.tick }));
  part("score").addEventListener("keydown", (event) => {
    const isEntering = session.shown?.origin.kind === "notes" && !session.shown.setting;
    const isForKeyboard = isEntering && ["ArrowUp", "ArrowDown"].includes(event.key);
    const action = event.ctrlKey || event.metaKey || isForKeyboard ? undefined : actionOf(session, stage, event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
}
