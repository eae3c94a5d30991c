// Runs generator/studio/ under Pyodide. The first message is the manifest, and the rest are requests.

import { runtimeFile } from "./downloads.js";

/** @typedef {import("./types.js").Manifest} Manifest */

const HOME = "/fermata";
const REPORT_MILLISECONDS = 100;

/** The address of a blob that the page revokes to cancel the request under way. */
let ticket = "";
let reported = 0;

/**
 * A busy worker gets no messages, and shared memory needs headers that a static host cannot send.
 * It can still ask whether a blob is there.
 */
function isWanted() {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", ticket, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}

/** @param {number} share */
function report(share) {
  if (share < 1 && performance.now() - reported < REPORT_MILLISECONDS) return true;
  postMessage({ share });
  const goOn = isWanted();
  reported = performance.now();
  return goOn;
}

/**
 * Starts every download, and gives a function that waits for one.
 * @param {Manifest["runtime"]} files
 * @returns {(name: string) => Promise<ArrayBuffer>}
 */
function downloadAll(files) {
  const total = Object.values(files).reduce((sum, [, bytes]) => sum + bytes, 0);
  let arrived = 0;
  const count = (/** @type {number} */ bytes) => postMessage({ loaded: Math.min(1, (arrived += bytes) / total), total });
  const coming = Object.fromEntries(Object.entries(files).map(([name, file]) => [name, runtimeFile(file, count)]));
  Promise.all(Object.values(coming)).catch((error) => postMessage({ failed: String(error) }));
  return (name) => coming[name];
}

/**
 * @param {ArrayBuffer} data
 * @param {string} type
 */
const addressOf = (data, type) => URL.createObjectURL(new Blob([data], { type }));

/** @param {Promise<ArrayBuffer>} source */
const imported = async (source) => import(addressOf(await source, "text/javascript"));

/** @param {(name: string) => Promise<ArrayBuffer>} file */
async function startPython(file) {
  // Pyodide has no option for the address of its WebAssembly, so that one request is answered here.
  const wasm = await file("pyodide.asm.wasm");
  const plainFetch = fetch;
  globalThis.fetch = async (url, options) =>
    String(url).endsWith("/pyodide.asm.wasm") ? new Response(wasm, { headers: { "Content-Type": "application/wasm" } }) : plainFetch(url, options);
  const { loadPyodide } = await imported(file("pyodide.mjs"));
  const python = await loadPyodide({
    indexURL: new URL("runtime/", import.meta.url).href,
    createPyodideModule: (await imported(file("pyodide.asm.mjs"))).default,
    stdLibURL: addressOf(await file("stdlib.zip"), "application/zip"),
    lockFileContents: new TextDecoder().decode(await file("pyodide-lock.json")),
    packageBaseUrl: new URL("runtime/", import.meta.url).href,
  });
  globalThis.fetch = plainFetch;
  return python;
}

/** @param {(name: string) => Promise<ArrayBuffer>} file */
async function startVerovio(file) {
  const { VerovioToolkit, enableLog, LOG_OFF } = await imported(file("verovio.mjs"));
  const module = await (await imported(file("verovio-module.mjs"))).default();
  enableLog(LOG_OFF, module);
  return new VerovioToolkit(module);
}

/**
 * @param {Manifest} manifest
 * @returns {Promise<(request: string) => string>}
 */
async function start({ runtime, program, tempo }) {
  const file = downloadAll(runtime);
  const [python, toolkit] = await Promise.all([startPython(file), startVerovio(file)]);
  for (const name of ["libraries.zip", "generator.zip", "models.zip"]) {
    python.unpackArchive(await file(name), "zip", { extractDir: HOME });
  }
  const { instance } = await WebAssembly.instantiate(await file("products.wasm"), { python: { memory: python._module.memory } });
  python.pyimport("sys").path.insert(0, HOME);
  const offered = { toolkit, program, tempo, report, product: instance.exports.product, parseJson: JSON.parse };
  return python.pyimport("generator.studio.browser").start(offered);
}

/** @type {(request: string) => string} */
let answer;

addEventListener("message", async ({ data }) => {
  try {
    if (data.manifest) {
      answer = await start(data.manifest);
      postMessage({ ready: true });
    } else {
      [ticket, reported] = [data.ticket, performance.now()];
      postMessage({ answer: answer(data.request) });
    }
  } catch (error) {
    postMessage({ failed: String(error) });
  }
});
