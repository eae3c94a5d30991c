// The protocol's terms, which the build takes from generator/site/quiz/protocol.py.
export const terms = JSON.parse(document.getElementById("terms").textContent);
export const SIDES = ["A", "B"];
export const TYPE_NAMES = new Map(terms.types);
export const byId = (id) => document.getElementById(id);
export const counted = (count, one, many = `${one}s`) =>
  `${count || "no"} ${count === 1 ? one : many}`;
