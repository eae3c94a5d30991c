// Fetching the site's own files.

export const SITE = new URL("..", import.meta.url);

// The files are small. A request that hangs must fail, or it would never be tried again.
const LONGEST_WAIT = 30_000;

export async function fetched(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(LONGEST_WAIT) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

/** The text of a .gz file. */
export async function unpacked(url) {
  const blob = await (await fetched(url)).blob();
  // Some servers declare such files as a content encoding, and then the browser has unpacked them.
  const [first, second] = new Uint8Array(await blob.slice(0, 2).arrayBuffer());
  if (first !== 0x1f || second !== 0x8b) return blob.text();
  return new Response(blob.stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** Makes `load` run once for each key. A failure is forgotten, so that it can be tried again. */
export function once(load) {
  const known = new Map();
  return (key) => {
    if (!known.has(key)) {
      const loading = load(key);
      known.set(key, loading);
      loading.catch(() => known.delete(key));
    }
    return known.get(key);
  };
}
