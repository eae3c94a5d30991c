// Work in a link: its JSON, deflated, after the "#", which browsers never send to a server.

/** @typedef {import("./types.js").Work} Work */

const LARGEST = 4 * 2 ** 20;

/**
 * @param {Blob} blob
 * @returns {Promise<string>}
 */
export function toBase64(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(new Error("it cannot be opened; choose a file, not a folder"));
    reader.readAsDataURL(new Blob([blob]));
  });
}

/** @param {string} text */
export function fromBase64(text) {
  return new Blob([Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0))]);
}

/** @param {Work} work */
export async function linkTo(work) {
  const packed = new Blob([JSON.stringify(work)]).stream().pipeThrough(new CompressionStream("deflate"));
  const text = await toBase64(await new Response(packed).blob());
  return new URL(`#notes=${text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`, location.href).href;
}

/**
 * @param {string} text What follows "#notes=".
 * @returns {Promise<Work>}
 */
export async function workInLink(text) {
  let size = 0;
  const limit = new TransformStream({
    transform(chunk, stream) {
      if ((size += chunk.length) > LARGEST) throw new RangeError();
      stream.enqueue(chunk);
    },
  });
  try {
    const packed = fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"));
    return await new Response(packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit)).json();
  } catch {
    const cause = size > LARGEST ? "holds over 4 MB; ask for the MusicXML instead" : "is damaged or cut short; ask for it again, all of it";
    throw new Error(`This link ${cause}.`);
  }
}
