// The page's own elements and facts, and its two lines of news: what is going on, and what failed.

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
export const part = (id) => byId(id, HTMLElement);

/** @param {string} id */
export const button = (id) => byId(id, HTMLButtonElement);

/**
 * @param {string} id
 * @param {() => unknown} action
 */
export function onClick(id, action) {
  button(id).addEventListener("click", action);
}

/**
 * Whether a key was pressed in a control that takes typing.
 * @param {KeyboardEvent} event
 */
export function isTyping({ target }) {
  return target instanceof Element && target.matches("textarea, select, input[type=text]");
}

/** @type {import("./types.js").Manifest} */
export const manifest = JSON.parse(part("manifest").textContent ?? "");

/** @param {unknown} problem An error or a text. An empty text clears the last one. */
export function complain(problem) {
  part("problem-text").textContent = problem instanceof Error ? problem.message : String(problem);
  part("problem").hidden = !problem;
}

/**
 * @param {string} text What is going on; empty when nothing is.
 * @param {number} [share] How much of it is done, if that is known.
 * @param {boolean} [canCancel]
 */
export function showProgress(text, share, canCancel = false) {
  const [label, bar] = [part("busy-text"), byId("progress", HTMLProgressElement)];
  if (label.textContent !== text) label.textContent = text;
  if (share === undefined) bar.removeAttribute("value");
  else bar.value = share;
  button("cancel").hidden = !canCancel;
  part("busy").hidden = !text;
}

onClick("dismiss", () => complain(""));
