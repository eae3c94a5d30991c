// The tracks' sounds, kept in memory: a switch is then immediate, and a pair and its reveal
// outlive a night that removes their files.
import { once } from "../files.js";

/** Gives the address of a file's copy in memory. */
export const inMemory = once(async (/** @type {string} */ url) => {
  const response = await fetch(url);
  if (!response.ok) throw new Error(response.statusText);
  return URL.createObjectURL(await response.blob());
});
