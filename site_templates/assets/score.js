// An engraved score, cut into its systems so that analysis fits between them and pages break there.
// Events: "drawn" after each new layout, "chosen" (detail: a tick) on a click, "turned" on a new system.

import { drawing, element } from "./dom.js";
import { once, unpacked } from "./files.js";
import { drawStrips, moveCursor } from "./strips.js";
import { between } from "./timeline.js";

export const NARROW_BELOW = 540;
const engravingAt = once(unpacked);

/** One line of music: its row in the page, its notes, and where in it each tick stands. */
class System {
  constructor(group, box, left, width) {
    const margin = width / 400;
    const viewBox = `${left - margin} ${box.y - margin} ${width + 2 * margin} ${box.height + 2 * margin}`;
    this.share = (x) => (x - left + margin) / (width + 2 * margin);
    this.notes = [...group.querySelectorAll("g.note")].flatMap((node) => {
      const [id, voice, tick] = /n(\d)-(\d+)$/.exec(node.id) ?? [];
      if (!id) return [];
      // Beams, dots and tuplets belong to the layer, and fade with it when its voice is silent.
      node.closest(".layer")?.setAttribute("data-voice", voice);
      const head = (node.querySelector(".notehead") ?? node).getBBox();
      const [x, y] = [head.x + head.width / 2, head.y + head.height / 2];
      return { id, node, voice: Number(voice), tick: Number(tick), x, y, size: head.height };
    });
    this.notes.sort((one, other) => one.tick - other.tick || one.x - other.x);
    this.right = this.share(box.x + box.width);
    this.group = group;
    this.svg = drawing("svg", { viewBox });
    this.row = element("div", { class: "line" }, this.svg);
  }

  /** Called once the next system's first tick is known. */
  span(start, end) {
    const firsts = this.notes.filter((note, at) => note.tick !== this.notes[at - 1]?.tick);
    this.columns = [...firsts.map((note) => [note.tick, this.share(note.x)]), [end, this.right]];
    [this.start, this.end] = [start, end];
  }

  /** How far across the row a tick stands, from 0 to 1. */
  across(tick) {
    return between(this.columns, 0, 1, tick);
  }

  nearestTick(clientX) {
    const { left, width } = this.svg.getBoundingClientRect();
    const distance = (note) => Math.abs(this.share(note.x) - (clientX - left) / width);
    return this.notes.toSorted((one, other) => distance(one) - distance(other))[0]?.tick;
  }
}

export class Score extends EventTarget {
  systems = [];
  current = null;
  #notes = new Map();
  #lit = [];
  #time = 0;
  #plot = null;
  engravings;
  #layout;
  #printing = false;

  constructor(container) {
    super();
    this.container = container;
    container.addEventListener("click", (event) => this.#choose(event));
    new ResizeObserver(() => requestAnimationFrame(() => this.#fit())).observe(container);
    for (const type of ["beforeprint", "afterprint"]) {
      addEventListener(type, () => {
        this.#printing = type === "beforeprint";
        this.#fit();
      });
    }
  }

  /** Both layouts are small when packed, and printing cannot wait for a download. */
  static async fetch(folder) {
    const files = ["score.svg.gz", "score-narrow.svg.gz"];
    const [wide, narrow] = await Promise.all(files.map((file) => engravingAt(folder + file)));
    return { wide, narrow };
  }

  show(engravings, timeline) {
    [this.engravings, this.timeline, this.#layout] = [engravings, timeline, null];
    this.#fit();
  }

  #fit() {
    const width = this.container.clientWidth;
    // Frames go on being drawn for the screen between "beforeprint" and the printing itself.
    const isForPaper = this.#printing || matchMedia("print").matches;
    const layout = width < NARROW_BELOW && !isForPaper ? "narrow" : "wide";
    // A hidden score cannot be measured; the observer calls again when it appears.
    if (!this.engravings || !width || layout === this.#layout) return;
    this.#layout = this.container.dataset.layout = layout;
    this.#cut(this.engravings[layout]);
    this.#notes = new Map(this.systems.flatMap(({ notes }) => notes.map((note) => [note.id, note.node])));
    this.current = null;
    drawStrips(this.systems, this.#plot);
    this.dispatchEvent(new Event("drawn"));
    this.follow(this.#time);
  }

  #cut(text) {
    const whole = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    this.container.replaceChildren(whole);
    const groups = [...whole.querySelectorAll("g.system")];
    const boxes = groups.map((group) => group.getBBox());
    const left = Math.min(...boxes.map((box) => box.x));
    const width = Math.max(...boxes.map((box) => box.x + box.width)) - left;
    this.systems = groups.map((group, at) => new System(group, boxes[at], left, width));
    let end = this.timeline.length;
    for (const system of this.systems.toReversed()) {
      system.span(system === this.systems[0] ? 0 : (system.notes[0]?.tick ?? end), end);
      system.svg.setAttribute("font-family", whole.getAttribute("font-family"));
      system.svg.append(system.group);
      end = system.start;
    }
    // What is left of the whole holds the glyphs that the systems refer to.
    whole.classList.add("glyphs");
    this.container.append(...this.systems.map(({ row }) => row));
  }

  #choose({ target, clientX }) {
    const system = this.systems.find(({ row }) => row.contains(target));
    const tick = system?.notes.find(({ node }) => node.contains(target))?.tick ?? system?.nearestTick(clientX);
    if (tick !== undefined) this.dispatchEvent(new CustomEvent("chosen", { detail: tick }));
  }

  systemAt(tick) {
    return this.systems.findLast(({ start }) => start <= tick) ?? this.systems[0];
  }

  note(voice, tick) {
    return this.#notes.get(`n${voice}-${tick}`);
  }

  /** Lights the notes that sound at a time. */
  follow(time) {
    this.#time = time;
    if (!this.systems.length) return;
    const lit = this.timeline.sounding(time).flatMap((id) => this.#notes.get(id) ?? []);
    for (const node of this.#lit) node.classList.toggle("sounding", lit.includes(node));
    for (const node of lit) node.classList.toggle("sounding", true);
    this.#lit = lit;
    const tick = this.timeline.tickAt(time);
    const [previous, system] = [this.current, this.systemAt(tick)];
    if (this.#plot) moveCursor(system, tick);
    if (system === previous) return;
    previous?.row.classList.remove("current");
    system.row.classList.add("current");
    this.current = system;
    if (previous) this.dispatchEvent(new CustomEvent("turned", { detail: previous }));
  }

  /** Draws `values` under the notes, or clears them if null. strips.js lists the options. */
  plot(values, options = {}) {
    this.#plot = values && { values, ...options };
    drawStrips(this.systems, this.#plot);
    this.follow(this.#time);
  }
}
