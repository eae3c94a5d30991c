// The reader's favourite pieces, kept in the browser, and the heart buttons that show them.

import { recall, remember } from "./storage.js";

// Used instead of the storage once that has refused a write.
let unsaved = null;

export function favourites() {
  const stored = unsaved ?? recall("favourites", []);
  return new Set(Array.isArray(stored) ? stored : []);
}

export function showFavourites() {
  const kept = favourites();
  for (const button of document.querySelectorAll("[data-favourite]")) {
    button.setAttribute("aria-pressed", kept.has(button.dataset.favourite));
  }
}

export function watchFavourites(notice) {
  addEventListener("click", ({ target }) => {
    const id = target.closest?.("[data-favourite]")?.dataset.favourite;
    if (!id) return;
    const kept = favourites();
    if (!kept.delete(id)) kept.add(id);
    unsaved = remember("favourites", [...kept]) ? null : [...kept];
    if (unsaved) notice.textContent = "This browser’s storage is full or blocked, so favourites last only until you leave this page.";
    showFavourites();
  });
  for (const type of ["storage", "pageshow"]) addEventListener(type, showFavourites);
  showFavourites();
}
