// The score and the site's own player, with the selection and the kept notes drawn on the score.
// Events: "selected" when the visitor changes the selection.

import { offerDesk, offerKeys } from "../assets/desk.js";
import { bankNamed } from "../assets/bank.js";
import { drawing } from "../assets/dom.js";
import { joinPiece } from "../assets/piece.js";
import { NARROW_BELOW } from "../assets/score.js";
import { Timeline } from "../assets/timeline.js";
import { part } from "./page.js";

/** @typedef {import("./types.js").View} View */
/** @typedef {import("./types.js").System} System */
/**
 * One note, named by its voice and a tick in it, and the bars from `first` to `last` by number.
 * @typedef {{ voice: number, tick: number, first: number, last: number }} Selection
 */

// In the units of the score's SVG, where a staff is 720 high.
const SHADE_MARGIN = 380;
const SAMPLE_SECONDS = 0.45;

/** @type {AudioContext | undefined} */
let context;

/**
 * Sounds some pitches briefly, as a keyboard would.
 * @param {number[]} pitches
 */
export async function sound(pitches) {
  context ??= new AudioContext();
  try {
    const [bank] = await Promise.all([bankNamed("chorale"), context.resume()]);
    await bank.load(pitches);
    const now = context.currentTime;
    for (const pitch of pitches) bank.strike(context.destination, pitch, 1, now, now + SAMPLE_SECONDS);
  } catch {
    // The player says so when sound cannot be loaded.
  }
}

export class Stage extends EventTarget {
  /** @type {Selection | null} */
  selection = null;
  /** @type {ReturnType<typeof joinPiece> | null} */
  piece = null;
  /** @type {View | null} */
  #view = null;
  #session;
  #container = part("score");
  /** @type {number | null} The bar in which a drag began. */
  #anchor = null;

  /** @param {import("./session.js").Session} session */
  constructor(session) {
    super();
    this.#session = session;
    session.addEventListener("opened", () => {
      this.piece?.player.pause();
      this.piece?.player.seek(0);
      this.selection = null;
    });
    session.addEventListener("shown", () => this.#show());
    const fit = () => {
      const width = part("studio").clientWidth;
      if (width && !matchMedia("print").matches) session.layout = width < NARROW_BELOW ? "narrow" : "wide";
    };
    new ResizeObserver(fit).observe(part("studio"));
    fit();
    this.#container.addEventListener("click", (event) => this.#click(event));
    this.#container.addEventListener("mousedown", (event) => (this.#anchor = this.#barAt(this.#nearest(event)?.tick)));
    this.#container.addEventListener("mousemove", (event) => this.#drag(event));
  }

  /** @returns {System[]} */
  get #systems() {
    return this.piece?.score.systems ?? [];
  }

  /** The selected note, if the voice sings there. */
  get note() {
    const at = this.selection;
    return at ? this.#view?.notes[at.voice]?.find(([start, end]) => start <= at.tick && at.tick < end) : undefined;
  }

  /** The ticks that the selected bars begin and end on. */
  get span() {
    const bars = this.#view?.bars.filter(([number]) => this.selection && this.selection.first <= number && number <= this.selection.last) ?? [];
    return [bars[0]?.[1] ?? 0, bars.at(-1)?.[2] ?? 0];
  }

  /** @param {number | undefined} tick */
  #barAt(tick) {
    return tick === undefined ? null : (this.#view?.bars.findLast(([, start]) => start <= tick)?.[0] ?? null);
  }

  #show() {
    const { view } = this.#session;
    if (view && view !== this.#view) {
      const [engravings, timeline] = [{ wide: view.score, narrow: view.score }, new Timeline(view.timeline)];
      if (this.#view?.notes.length !== view.notes.length) this.selection = null;
      this.#view = view;
      if (!this.note || (this.selection?.last ?? 0) > view.bars[view.bars.length - 1][0]) this.selection = null;
      if (this.piece) this.piece.show(engravings, timeline, undefined);
      else this.#join(engravings, timeline);
    }
    this.#draw();
  }

  /**
   * @param {{ wide: string, narrow: string }} engravings
   * @param {Timeline} timeline
   */
  #join(engravings, timeline) {
    const root = part("stand");
    this.piece = joinPiece(root, engravings, timeline);
    this.piece.score.addEventListener("drawn", () => this.#draw());
    offerDesk(root, this.piece, { key: "studio-views", first: ["numerals", "faults"] });
    // The player's keys would otherwise work on a piece that has been put away.
    addEventListener("keydown", (event) => this.#session.view || event.stopImmediatePropagation());
    offerKeys(this.piece.player);
  }

  /** @param {MouseEvent} event */
  #nearest({ target, clientX, clientY }) {
    const system = this.#systems.find(({ row }) => target instanceof Node && row.contains(target));
    const toScore = system?.group.getScreenCTM()?.inverse();
    if (!system || !toScore) return undefined;
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toScore);
    const distance = (/** @type {System["notes"][0]} */ note) => Math.hypot(2 * (note.x - x), note.y - y);
    return system.notes.toSorted((one, other) => distance(one) - distance(other))[0];
  }

  /** @param {MouseEvent} event */
  #click(event) {
    const note = this.#nearest(event);
    const bar = this.#barAt(note?.tick);
    if (!note || bar === null || (this.#anchor ?? bar) !== bar) return;
    if (event.shiftKey && this.selection) this.selectBars(Math.min(bar, this.selection.first), Math.max(bar, this.selection.last));
    else this.select(note.voice, note.tick);
  }

  /** @param {MouseEvent} event */
  #drag(event) {
    const note = event.buttons === 1 ? this.#nearest(event) : undefined;
    const bar = this.#barAt(note?.tick);
    if (!note || bar === null || this.#anchor === null || bar === this.#anchor) return;
    this.#set({ voice: note.voice, tick: note.tick, first: Math.min(bar, this.#anchor), last: Math.max(bar, this.#anchor) });
  }

  /** @param {Selection | null} selection */
  #set(selection) {
    this.selection = selection;
    this.#draw();
    this.dispatchEvent(new Event("selected"));
  }

  /**
   * @param {number} voice
   * @param {number} tick
   */
  select(voice, tick) {
    const bar = this.#barAt(tick) ?? 0;
    this.#set({ voice, tick, first: bar, last: bar });
    // After the next frame, when the desk has grown to hold the tools.
    requestAnimationFrame(() => setTimeout(() => this.piece?.score.systemAt(tick)?.row.scrollIntoView({ block: "nearest" })));
  }

  /**
   * @param {number} first
   * @param {number} last
   */
  selectBars(first, last) {
    if (this.selection) this.#set({ ...this.selection, first, last });
  }

  /** Selects the bars that the selected note's phrase lies in. */
  selectPhrase() {
    const phrase = this.#view?.phrases.find(([, end]) => (this.selection?.tick ?? 0) < end);
    if (phrase) this.selectBars(this.#barAt(phrase[0]) ?? 0, this.#barAt(phrase[1] - 1) ?? 0);
  }

  clear() {
    this.#set(null);
  }

  playSelection() {
    const player = this.piece?.player;
    player?.seek(player.timeline.timeOf(this.span[0]));
    player?.play();
  }

  /**
   * @param {System} system
   * @param {number} start
   * @param {number} end
   */
  #shade({ group, notes }, start, end) {
    const measures = new Set(notes.filter(({ tick }) => start <= tick && tick < end).map(({ node }) => node.closest(".measure")));
    const staves = [...measures].flatMap((measure) => [...(measure?.querySelectorAll(".staff > path:first-child") ?? [])]);
    const boxes = staves.map((lines) => /** @type {SVGPathElement} */ (lines).getBBox());
    if (!boxes.length) return;
    const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y)) - SHADE_MARGIN];
    const [right, bottom] = [Math.max(...boxes.map((box) => box.x + box.width)), Math.max(...boxes.map((box) => box.y + box.height))];
    group.prepend(drawing("rect", { class: "shade", x, y, width: right - x, height: bottom - y + SHADE_MARGIN, rx: 80 }));
  }

  #draw() {
    const setting = this.#session.shown?.setting;
    const kept = new Set(setting?.kept.map(String));
    const [start, end] = this.note ?? [0, 0];
    for (const old of this.#container.querySelectorAll(".shade, .halo")) old.remove();
    for (const system of this.#systems) {
      for (const { node, voice, tick, x, y, size } of system.notes) {
        node.classList.toggle("kept", kept.has(String([voice, tick])));
        const isSelected = voice === this.selection?.voice && start <= tick && tick < end;
        if (isSelected) system.group.prepend(drawing("circle", { class: "halo", cx: x, cy: y, r: size * 1.25 }));
      }
      if (setting) this.#shade(system, this.span[0], this.span[1]);
    }
  }
}
