// This quiz's part of localStorage. What cannot be stored is kept for as long as the page is open.

// All of one owner's github.io sites share their storage.
const PREFIX = `fermata:${new URL(".", location.href).pathname}:`;
const unsaved = new Map();
let trouble = "";

function attempt(action) {
  try {
    return action();
  } catch (error) {
    trouble = error.name === "QuotaExceededError" ? "full" : "blocked";
    return undefined;
  }
}

/** "full" or "blocked" while anything would be lost with the page, else "". */
export const storageTrouble = () => (trouble === "blocked" || unsaved.size ? trouble : "");

export function names() {
  const stored = (attempt(() => Object.keys(localStorage)) ?? [])
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => key.slice(PREFIX.length));
  return [...new Set([...stored, ...unsaved.keys()])];
}

export const readText = (name) =>
  unsaved.get(name) ?? attempt(() => localStorage.getItem(PREFIX + name));

/** The stored value, or null if it is missing or is not JSON. */
export function read(name) {
  try {
    return JSON.parse(readText(name));
  } catch {
    return null;
  }
}

export function write(name, value) {
  unsaved.set(name, JSON.stringify(value));
  // Earlier failures are tried again, in case room has been made.
  attempt(() => {
    for (const [waiting, text] of unsaved) {
      localStorage.setItem(PREFIX + waiting, text);
      unsaved.delete(waiting);
    }
  });
}

export function remove(name) {
  unsaved.delete(name);
  attempt(() => localStorage.removeItem(PREFIX + name));
}

/** Calls `listener` with the name that another tab has changed, or "" if it has cleared all. */
export function onChangeElsewhere(listener) {
  addEventListener("storage", ({ key }) => {
    if (key === null || key.startsWith(PREFIX)) listener(key?.slice(PREFIX.length) ?? "");
  });
}
