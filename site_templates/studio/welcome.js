// The ways in: an example, a file, the keyboard, ABC, a link, a gallery piece, or earlier work.

import { element } from "../assets/dom.js";
import { SITE, fetched } from "../assets/files.js";
import { FIRST_TEXT } from "./abc.js";
import { BLANK_ENTRY } from "./keyboard.js";
import { toBase64, workInLink } from "./links.js";
import { byId, manifest, onClick, part } from "./page.js";
import { forget, savedWorks } from "./shelf.js";

/** @typedef {import("./session.js").Session} Session */
/** @typedef {import("./types.js").Work} Work */

// The version of the format in which a work is begun here. See generator/studio/work.py.
const VERSION = 1;

/**
 * @param {import("./types.js").Origin} origin
 * @returns {Work}
 */
const workFrom = (origin) => ({ version: VERSION, origin, choices: {}, setting: null });

/**
 * One byte past the limit is enough for the reader to refuse a file in its own words.
 * @param {Blob} file
 * @param {string} name
 */
async function workInFile(file, name) {
  return workFrom({ kind: "file", name, content: await toBase64(file.slice(0, manifest.largestFile + 1)) });
}

/** @param {string} folder Such as "pieces/0123456789ab". */
async function workInGallery(folder) {
  const missing = () => Promise.reject(new Error("That piece could not be loaded. It may have left the gallery."));
  if (!/^(pieces|bach)\/\w[\w.-]*$/.test(folder)) return missing();
  const response = await fetched(new URL(`${folder}/piece.mxl`, SITE)).catch(missing);
  return workInFile(await response.blob(), "piece.mxl");
}

/**
 * @param {Session} session
 * @param {import("./shelf.js").Saved} saved
 */
function resume(session, saved) {
  // Typed text is taken up even if it cannot be read yet.
  const isDraft = saved.work.origin?.kind === "abc" && !saved.work.setting && saved.work.version <= VERSION;
  return session.open(() => saved.work, { saved, action: isDraft ? undefined : "show" });
}

/** @param {Session} session */
async function showShelf(session) {
  const items = (await savedWorks()).map((saved) => {
    const date = new Date(saved.saved).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const name = saved.isEarlier ? `${saved.title} (earlier setting)` : saved.title;
    const open = element("button", { class: "link", type: "button" }, name);
    const remove = element("button", { class: "button quiet", type: "button", "aria-label": `Delete ${name}` }, "Delete");
    open.addEventListener("click", () => resume(session, saved));
    remove.addEventListener("click", async () => {
      if (confirm(`Delete “${name}” from this browser?`)) await forget(saved.id);
      showShelf(session);
    });
    return element("li", {}, open, element("i", {}, date), remove);
  });
  part("saved-works").replaceChildren(...items);
  part("shelf").hidden = !items.length;
}

/** @param {Session} session */
function offerFiles(session) {
  const input = byId("file", HTMLInputElement);
  const open = (/** @type {File | undefined} */ file) => file && session.open(() => workInFile(file, file.name), { action: "open", isNew: true });
  input.addEventListener("change", () => {
    open(input.files?.[0]);
    input.value = "";
  });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      part("studio").classList.toggle("dropping", type === "dragover");
      if (type === "drop") open(event.dataTransfer.files[0]);
    });
  }
}

/**
 * Opens what the address holds, if anything.
 * @param {Session} session
 */
function followLink(session) {
  const asked = new URLSearchParams(location.hash.slice(1));
  const [notes, piece] = [asked.get("notes"), asked.get("piece")];
  if (notes !== null) return session.open(() => workInLink(notes), { action: "show" });
  if (piece !== null) return session.open(() => workInGallery(piece), { action: "open" });
  return undefined;
}

/**
 * Takes up this tab's work, or else the latest.
 * @param {Session} session
 */
async function carryOn(session) {
  const [works, id] = [await savedWorks(), history.state?.id];
  const saved = id === undefined ? works[0] : works.find((work) => work.id === id);
  if (saved && !session.work && session.isIdle) resume(session, saved);
}

/** @param {Session} session */
export function offerWelcome(session) {
  offerFiles(session);
  const editor = byId("abc-editor", HTMLDetailsElement);
  for (const card of part("examples").querySelectorAll("button")) {
    card.addEventListener("click", async () => {
      const before = session.work;
      await session.open(() => workFrom({ kind: "abc", name: card.name, content: card.value }), { action: "readAfresh", isNew: true });
      if (session.work !== before && !session.work?.setting) session.change("harmonize", {}, "Harmonizing");
    });
  }
  onClick("enter-notes", () => session.open(() => workFrom({ kind: "notes", name: "A new tune", content: BLANK_ENTRY })));
  onClick("type-abc", () =>
    session.open(() => {
      session.addEventListener("shown", () => {
        editor.open = true;
        part("abc").focus();
      }, { once: true });
      return workFrom({ kind: "abc", name: "ABC", content: FIRST_TEXT });
    }),
  );
  onClick("new-tune", () => session.open(() => null));
  session.addEventListener("opened", () => {
    editor.open = false;
    scrollTo(0, 0);
    if (!session.work) showShelf(session);
    queueMicrotask(() => editor.open || part(session.work ? "title" : "welcome-title").focus({ preventScroll: true }));
  });
  addEventListener("hashchange", () => followLink(session));
  showShelf(session);
  if (!followLink(session)) carryOn(session);
}
