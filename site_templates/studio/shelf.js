// The visitor's works, kept in this browser. Each carries its format's version, which Python reads.

/**
 * `revision` changes with every save, so that one tab notices what another has saved.
 * A work `isEarlier` if another setting, or none, has taken its place.
 * @typedef {{ work: import("./types.js").Work, title: string, isEarlier?: boolean, preview?: [string, import("./types.js").View] }} Contents
 * @typedef {Contents & { id: string, revision: string, saved: number }} Saved
 */

const DATABASE = `fermata:${new URL(".", import.meta.url).pathname}`;
const STORE = "works";

/** @type {Promise<IDBDatabase> | undefined} */
let opening;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function finished(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {IDBTransactionMode} mode */
async function store(mode) {
  if (!opening) {
    const request = indexedDB.open(DATABASE, 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "id" });
    opening = finished(request);
  }
  return (await opening).transaction(STORE, mode).objectStore(STORE);
}

const randomName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** @returns {Promise<Saved[]>} The latest first; none where storage is blocked. */
export async function savedWorks() {
  const all = await store("readonly").then((works) => finished(works.getAll())).catch(() => []);
  return all.sort((one, other) => other.saved - one.saved);
}

/**
 * Saves a work over its `earlier` state, or beside it if another tab has changed that since.
 * @param {Contents} contents
 * @param {Saved | null} earlier
 * @returns {Promise<Saved>}
 */
export async function save(contents, earlier) {
  const works = await store("readwrite");
  const stored = earlier && (await finished(works.get(earlier.id)));
  const id = earlier && stored?.revision === earlier.revision ? earlier.id : randomName();
  const saved = { id, revision: randomName(), saved: Date.now(), ...contents };
  works.put(saved);
  await new Promise((resolve, reject) => {
    works.transaction.oncomplete = resolve;
    works.transaction.onabort = reject;
  });
  return saved;
}

/** @param {string} id */
export async function forget(id) {
  await finished((await store("readwrite")).delete(id));
}
