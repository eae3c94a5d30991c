// A series of numbers drawn under each system of a score, in line with the notes.

import { drawing, element } from "./dom.js";

/**
 * `plot` has `values`, one for each `ticks` of written time, and may have a `label`, the `min`
 * and `max` of the scale, and `marks`, which shades each value whose mark is true.
 */
export function drawStrips(systems, plot) {
  for (const { row } of systems) row.querySelector(".strip")?.remove();
  if (!plot) return;
  const { values, ticks = 6, label = "", marks = [] } = plot;
  const { min = Math.min(0, ...values), max = Math.max(0, ...values) } = plot;
  const height = (value) => Math.min(1, Math.max(0, (max - value) / (max - min || 1)));
  for (const system of systems) {
    let [outline, shaded] = ["", ""];
    const last = Math.min(values.length, Math.ceil(system.end / ticks));
    for (let at = Math.ceil(system.start / ticks); at < last; at++) {
      const [left, right] = [system.across(at * ticks), system.across((at + 1) * ticks)];
      outline += `${outline ? "" : `M${left} ${height(0)}`}V${height(values[at])}H${right}`;
      if (marks[at]) shaded += `M${left} 0H${right}V1H${left}z`;
    }
    const picture = drawing(
      "svg",
      { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
      drawing("path", { class: "shaded", d: shaded }),
      drawing("path", { class: "series", d: outline && `${outline}V${height(0)}z` }),
    );
    const caption = system === systems[0] ? label : "";
    system.row.append(element("div", { class: "strip" }, picture, element("span", {}, caption)));
  }
}

export function moveCursor(system, tick) {
  system.row.querySelector(".strip")?.style.setProperty("--cursor", system.across(tick));
}
