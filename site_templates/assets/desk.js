// The controls of the `desk` macro: the analysis, practising, the instrument and the keys.

import { drawAnalysis } from "./analysis.js";
import { disclose, element } from "./dom.js";
import { offerInstruments } from "./instruments.js";
import { recall, remember } from "./storage.js";
import { toggle } from "./transport.js";

/** @typedef {import("./player.js").Player} Player */
/** @typedef {import("./score.js").Score} Score */
/** @typedef {{ key: string, first: string[] }} ViewMemory Where the chosen views are stored, and those to begin with. */

/**
 * @param {HTMLElement} desk
 * @param {Score} score
 * @param {ViewMemory} memory
 */
function offerViews(desk, score, { key, first }) {
  const buttons = new Map([...desk.querySelectorAll("[data-view]")].map((button) => [button.getAttribute("data-view"), button]));
  const stored = recall(key, first);
  const views = new Set([...buttons.keys()].filter((view) => stored.includes?.(view)));
  const draw = () => {
    for (const [view, button] of buttons) button.setAttribute("aria-pressed", String(views.has(view)));
    drawAnalysis(score, views);
  };
  for (const [view, button] of buttons) {
    button.addEventListener("click", () => {
      if (!views.delete(view)) views.add(view);
      remember(key, [...views]);
      draw();
    });
  }
  score.addEventListener("drawn", draw);
  draw();
}

/**
 * Makes one voice's Mute and Solo buttons.
 * @param {number} voice
 */
function channel(voice) {
  const [mute, solo] = ["mute", "solo"].map((name) => element("input", { type: "checkbox", name, value: voice }));
  const legend = element("legend");
  const chips = [element("label", { class: "chip" }, mute, "Mute"), element("label", { class: "chip" }, solo, "Solo")];
  return { mute, solo, legend, group: element("fieldset", {}, legend, ...chips) };
}

/**
 * @param {HTMLElement} desk
 * @param {Score} score
 * @param {Player} player
 */
function offerPractice(desk, score, player) {
  const channels = [0, 1, 2, 3].map(channel);
  const speed = element("input", { type: "range", id: "speed", min: 40, max: 150, step: 5, value: 100 });
  const [tempo, loop] = [element("span", { id: "tempo" }), element("select", { id: "loop" })];
  const form = element(
    "form",
    { id: "practice", hidden: true },
    element("div", { class: "mixer" }, ...channels.map(({ group }) => group)),
    element(
      "div",
      { class: "pace" },
      element("div", {}, element("label", { for: "speed", class: "caps" }, "Tempo"), speed, tempo),
      element("div", {}, element("label", { for: "loop", class: "caps" }, "Loop"), loop),
    ),
  );
  const apply = () => {
    const anySolo = channels.some(({ solo }) => solo.checked);
    const levels = channels.map(({ mute, solo }) => Number(anySolo ? solo.checked : !mute.checked));
    const quarters = Math.round((player.timeline.tempo * speed.value) / 100);
    score.container.dataset.silent = levels.flatMap((level, voice) => (level ? [] : voice)).join(" ");
    tempo.textContent = `♩ = ${quarters}`;
    speed.setAttribute("aria-valuetext", `${quarters} quarter notes a minute`);
    player.practise({ speed: speed.value / 100, levels, phrase: loop.value === "" ? null : Number(loop.value) });
  };
  const fitToPiece = () => {
    /** @type {{ voices: string[], writtenPhrases: { index: number }[] }} */
    const { voices, writtenPhrases } = player.timeline;
    channels.forEach(({ mute, solo, legend, group }, voice) => {
      legend.textContent = voices[voice] ?? "";
      group.hidden = !voices[voice];
      if (group.hidden) mute.checked = solo.checked = false;
    });
    const looped = loop.value;
    const phrases = writtenPhrases.map(({ index }, at) => element("option", { value: index, selected: `${index}` === looped }, `Phrase ${at + 1}`));
    loop.replaceChildren(new Option("Off", ""), ...phrases);
    apply();
  };
  desk.querySelector(".transport")?.after(form);
  form.addEventListener("input", apply);
  player.addEventListener("changed", fitToPiece);
  fitToPiece();
  disclose(desk.querySelector("#practise"));
}

/**
 * Lets Space play and pause and the arrows move by a phrase, unless the control in focus uses the key.
 * @param {Player} player
 */
export function offerKeys(player) {
  addEventListener("keydown", (event) => {
    const users = event.key === " " ? "button, summary, input, select, textarea" : "input, select, textarea";
    const isTaken = event.target instanceof Element && event.target.closest(users);
    if (isTaken || event.altKey || event.ctrlKey || event.metaKey) return;
    /** @type {number[]} */
    const starts = player.timeline.phrases.map((/** @type {number[]} */ [start]) => start);
    if (event.key === " ") toggle(player);
    else if (event.key === "ArrowRight") player.seek(starts.find((start) => start > player.time + 0.01) ?? player.time);
    else if (event.key === "ArrowLeft") player.seek(starts.findLast((start) => start < player.time - 1) ?? 0);
    else return;
    event.preventDefault();
  });
}

/**
 * Brings the desk inside `root` to life, for a piece that piece.js has joined.
 * @param {HTMLElement} root
 * @param {{ score: Score, player: Player }} piece
 * @param {ViewMemory} [memory]
 */
export function offerDesk(root, { score, player }, memory = { key: "views", first: [] }) {
  const desk = /** @type {HTMLElement} */ (root.querySelector(".desk"));
  // The desk covers the foot of the window, and the line being played must stay above it.
  new ResizeObserver(() => root.style.setProperty("--desk", `${desk.offsetHeight}px`)).observe(desk);
  offerViews(desk, score, memory);
  offerPractice(desk, score, player);
  offerInstruments(desk, player);
}
