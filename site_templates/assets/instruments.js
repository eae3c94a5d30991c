// The listener's choice of instrument, which every page with the `instruments` macro shares.

import { recall, remember } from "./storage.js";

/**
 * Makes the menu inside `root`, if there is one, set the player's instrument.
 * @param {Element} root
 * @param {import("./player.js").Player} player
 */
export function offerInstruments(root, player) {
  const menu = root.querySelector("select.instruments");
  if (!(menu instanceof HTMLSelectElement)) return;
  const apply = () => {
    player.instrument = menu.selectedIndex ? menu.value : "";
  };
  const restore = () => {
    const kept = recall("instrument", menu.value);
    menu.selectedIndex = Math.max(0, [...menu.options].findIndex(({ value }) => value === kept));
    apply();
  };
  menu.addEventListener("change", () => {
    remember("instrument", menu.value);
    apply();
  });
  // A page that Back brings out of the browser's cache has missed the choices made since.
  addEventListener("pageshow", restore);
  restore();
}
