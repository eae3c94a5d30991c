// All round the score: what was understood, the choices, the history and the list of faults.

import { element } from "../assets/dom.js";
import { button, byId, isTyping, onClick, part } from "./page.js";

/** @typedef {import("./session.js").Session} Session */
/** @typedef {import("./stage.js").Stage} Stage */
/** @typedef {import("./types.js").View} View */

const MOST_LISTED = 200;
const MOST_PHRASES = 6;
/** @type {import("./types.js").Choices} What a new work shows until Python has filled its choices in. */
const FIRST_CHOICES = { style: "bach", transpose: 0, seed: "0" };
const VOICES = ["soprano", "alto", "tenor", "bass"];

/** Each is named for one of the work's choices. */
const controls = /** @type {(HTMLInputElement | HTMLSelectElement)[]} */ ([...document.querySelectorAll("[data-choice]")]);

/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${count || "no"} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @param {string} id
 * @param {[value: string | number, label: string][]} options
 */
function fillMenu(id, options) {
  const menu = byId(id, HTMLSelectElement);
  if (menu.dataset.filled === JSON.stringify(options)) return;
  menu.dataset.filled = JSON.stringify(options);
  menu.replaceChildren(...options.map(([value, label]) => new Option(label, String(value))));
}

/**
 * @param {View} view
 * @param {boolean} isWritten Whether it shows all the voices of a file.
 */
function showUnderstood({ understood: read, verses }, isWritten) {
  const ends = read.phraseEnds.replace(/ \(\w+\)/g, "").split(/[,;] /);
  const listed = ends.length > MOST_PHRASES ? `${ends.slice(0, MOST_PHRASES).join(", ")}…` : ends.join(", ");
  const facts = [read.hasVoices && !isWritten && `part ${read.part}`, read.key, read.metre, `phrase ends ${listed}`];
  part("facts").textContent = facts.filter(Boolean).join(" · ");
  part("remarks").replaceChildren(...read.remarks.map((remark) => element("li", {}, remark)));
  const staves = read.parts.map(([number, name]) => /** @type {[string, string]} */ ([number, `${number} ${name}`]));
  const voices = VOICES.map((voice) => /** @type {[string, string]} */ ([voice, `The ${voice}`]));
  fillMenu("part", [["", `As read: ${read.part}`], ...staves, ...(read.hasVoices ? voices : [])]);
  fillMenu("tune", read.tunes.map(([number, title], at) => [at ? number : "", `${number}. ${title}`]));
  part("tune-field").hidden = read.tunes.length < 2;
  fillMenu("transpose", read.keys.map(([by, name]) => [by, by ? `${name} (${by > 0 ? "+" : "−"}${Math.abs(by)})` : name]));
  const asRead = { key: read.writtenKey, metre: read.metre.split(",")[0] };
  for (const [id, text] of Object.entries(asRead)) {
    const menu = byId(id, HTMLSelectElement);
    menu.options[0].text = menu.value ? "As in the file" : `As read: ${text}`;
  }
  byId("fermatas", HTMLInputElement).placeholder = read.phraseEnds;
  const stanzas = verses.map(([label, lines]) => element("p", {}, element("b", {}, label), " ", ...lines.flatMap((line) => [line, element("br")])));
  part("verses").replaceChildren(...stanzas);
}

/**
 * @param {View} view
 * @param {Stage} stage
 */
function showFaults({ faults }, stage) {
  const errors = faults.filter(([, , isError]) => isError).length;
  const total = faults.length ? `${counted(errors, "error")}, ${counted(faults.length - errors, "caution")}` : "no faults found";
  part("verdict").textContent = total[0].toUpperCase() + total.slice(1);
  const items = faults.slice(0, MOST_LISTED).map(([tick, voice, isError, text, explanation]) => {
    const place = element("button", { class: "link", type: "button" }, text[0].toUpperCase() + text.slice(1));
    place.addEventListener("click", () => {
      stage.select(voice, tick);
      part("score").focus({ preventScroll: true });
    });
    return element("li", {}, isError ? element("b", {}, "Error. ") : "", place, `. ${explanation}`);
  });
  if (faults.length > MOST_LISTED) items.push(element("li", {}, `And ${faults.length - MOST_LISTED} more, which are ringed in the score.`));
  part("faults").replaceChildren(...items);
}

/** @param {import("./types.js").Work} work */
function showChoices({ choices: chosen, setting }) {
  /** @type {import("./types.js").Choices} */
  const choices = { ...chosen, voice: chosen.voice || VOICES[setting?.tune ?? 0] };
  for (const control of controls) {
    const value = choices[control.name] ?? FIRST_CHOICES[control.name] ?? "";
    if (!(control instanceof HTMLInputElement)) control.value = String(value);
    else if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control.type === "radio") control.checked = control.value === String(value || "satb");
    else if (control !== document.activeElement) control.value = String(value);
  }
}

/** @param {Session} session */
function showState({ shown: work, view, refusal, earlier, canUndo, canRedo }) {
  const { dataset, classList } = part("studio");
  [part("welcome").hidden, part("bench").hidden] = [Boolean(work), !work];
  if (!work) return;
  const { setting, origin } = work;
  dataset.origin = origin.kind;
  dataset.stage = setting ? (setting.made ? "made" : "written") : "tune";
  classList.toggle("blank", !view);
  classList.toggle("stale", Boolean(refusal));
  part("title").textContent = view?.title || "A new tune";
  if (!view) {
    part("facts").textContent = "";
    fillMenu("transpose", [[0, "As written"]]);
  }
  part("stage-name").textContent = { tune: "The tune", made: "Your setting", written: "Checked as written" }[dataset.stage] ?? "";
  [button("undo").disabled, button("redo").disabled] = [!canUndo, !canRedo];
  button("as-written").hidden = !view?.understood.hasVoices || dataset.stage === "written";
  part("kept").hidden = !setting?.kept.length;
  part("kept-count").textContent = counted(setting?.kept.length ?? 0, "note");
  const kept = earlier?.setting?.kept.length;
  const news = earlier ? `Your earlier setting${kept ? `, with its ${counted(kept, "kept note")},` : ""} is saved under “Open another”.` : "";
  if (part("earlier").textContent !== news) part("earlier").textContent = news;
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function valueOf(control) {
  if (control instanceof HTMLInputElement && control.type === "checkbox") return control.checked;
  return control.name === "transpose" ? Number(control.value) : control.value.replace(/\s+/g, " ").trim();
}

/** @param {Session} session */
function offerChoices(session) {
  for (const control of controls) {
    control.addEventListener("change", () => session.change("choose", { changes: { [control.name]: valueOf(control) } }));
  }
  const harmonize = () => {
    byId("abc-editor", HTMLDetailsElement).open = false;
    session.change("harmonize", {}, "Harmonizing");
  };
  onClick("harmonize", harmonize);
  onClick("another", () => session.change("another", {}, "Harmonizing"));
  onClick("as-written", () => session.change("asWritten"));
  onClick("tune-alone", () => session.change("tuneAlone"));
  onClick("release", () => session.change("releaseKept"));
}

/** @param {Session} session */
function offerHistory(session) {
  onClick("undo", () => session.step("undo"));
  onClick("redo", () => session.step("redo"));
  document.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const isOwn = isTyping(event) && !(event.target instanceof HTMLSelectElement);
    if (!(event.ctrlKey || event.metaKey) || isOwn || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    session.step(key === "y" || event.shiftKey ? "redo" : "undo");
  });
}

/**
 * Must come before the stage's own listener, since a hidden score cannot be measured.
 * @param {Session} session
 */
export function followState(session) {
  session.addEventListener("shown", () => showState(session));
}

/**
 * @param {Session} session
 * @param {Stage} stage
 */
export function offerBench(session, stage) {
  offerChoices(session);
  offerHistory(session);
  session.addEventListener("shown", () => {
    const { view, shown } = session;
    if (!shown || !session.isIdle) return;
    showChoices(shown);
    if (!view) return;
    showUnderstood(view, shown.setting?.made === false);
    showChoices(shown); // again, for the menus that have just been filled
    showFaults(view, stage);
  });
}
