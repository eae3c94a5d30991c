// What the piece page adds to a score: numerals, cadences, faults and the band along a voice.

import { drawing, element } from "./dom.js";

/** Puts labels in a lane under each system, each on the highest tier where it touches no other. */
function drawLane(score, name, labels, side = "append") {
  const lanes = new Map(score.systems.map((system) => [system, element("div", { class: `lane ${name}` })]));
  for (const [tick, label] of labels.toSorted(([one], [other]) => one - other)) {
    const system = score.systemAt(tick);
    label.style.setProperty("--across", system.across(tick));
    lanes.get(system).append(label);
  }
  for (const [system, lane] of lanes) if (lane.children.length) system.row[side](lane);
  const boxes = new Map(labels.map(([, label]) => [label, label.getBoundingClientRect()]));
  const page = score.container.getBoundingClientRect();
  for (const lane of lanes.values()) {
    const reach = [];
    for (const label of lane.children) {
      const { left, right } = boxes.get(label);
      const shift = Math.min(0, page.right - right) + Math.max(0, page.left - left);
      let tier = 0;
      while (reach[tier] > left + shift - 2) tier++;
      reach[tier] = right + shift;
      label.style.setProperty("--tier", tier);
      label.style.setProperty("--shift", shift / page.width);
    }
    lane.style.setProperty("--tiers", reach.length);
  }
}

function numeral([tick, key, degree, figures, target]) {
  const parts = [
    key && element("b", {}, `${key}:`),
    degree.replace("ø", ""),
    degree.includes("ø") ? element("sup", {}, "ø") : "",
    figures && element("small", {}, ...[...figures].map((digit) => element("span", {}, digit))),
    target && `/${target}`,
  ];
  return [tick, element("span", {}, ...parts)];
}

function cadence([tick, kind, key]) {
  return [tick, element("span", {}, kind.endsWith("authentic") ? kind : `${kind} cadence`, element("br"), `in ${key}`)];
}

/** It stands over the phrase's first note, which may come after a rest and in the next line. */
function phraseNumber(score, { tick }, at) {
  const first = score.systemAt(tick).notes.find((note) => note.tick >= tick)?.tick ?? score.systemAt(tick).end;
  return [first, element("span", { title: `Phrase ${at + 1}` }, at + 1)];
}

/** Numbers the phrases, and draws those of "numerals", "cadences" and "faults" that are in the set `views`. */
export function drawAnalysis(score, views) {
  const { numerals, cadences, faults, writtenPhrases: phrases } = score.timeline;
  for (const lane of score.container.querySelectorAll(".lane")) lane.remove();
  if (phrases.length > 1) drawLane(score, "phrases", phrases.map((phrase, at) => phraseNumber(score, phrase, at)), "prepend");
  if (views.has("numerals")) drawLane(score, "numerals", numerals.map(numeral));
  if (views.has("faults")) {
    drawLane(score, "faults", faults.map(([tick, kind]) => [tick, element("span", {}, kind)]));
  }
  if (views.has("cadences")) drawLane(score, "cadences", cadences.map(cadence));
  const atFault = new Set(faults.flatMap(([, , notes]) => notes.map((note) => score.note(...note))));
  for (const { group, notes } of score.systems) {
    for (const ring of group.querySelectorAll(".ring")) ring.remove();
    for (const { x, y, size } of notes.filter(({ node }) => views.has("faults") && atFault.has(node))) {
      group.prepend(drawing("circle", { class: "ring", cx: x, cy: y, r: size * 0.95 }));
    }
  }
}

/** Runs a band behind the notes of the named voices. */
export function drawBand(score, names) {
  for (const { group, notes } of score.systems) {
    for (const name of names) {
      const line = notes.filter(({ voice }) => score.timeline.voices[voice] === name);
      if (!line.length) continue;
      const points = [line[0], ...line].map(({ x, y }) => `${x},${y}`).join(" ");
      group.prepend(drawing("polyline", { class: "band", points, "stroke-width": line[0].size * 1.75 }));
    }
  }
}

/** Shades the ticks from `start` to `end`, and returns the first shaded row. */
export function drawPassage(score, start, end) {
  const systems = score.systems.filter((system) => system.start < end && start < system.end);
  for (const system of systems) {
    const style = `--from: ${system.across(start)}; --to: ${system.across(end)}`;
    system.row.querySelector(".passage")?.remove();
    system.row.prepend(element("div", { class: "passage", style }));
  }
  return systems[0].row;
}
