// The runtime's files, from the browser's cache where it has them. Their names hold their hashes.

export const CACHE = `fermata:${new URL(".", import.meta.url).pathname}`;

/** Gives nothing where there is no such storage: on plain HTTP, or when it is blocked. */
export async function openCache() {
  try {
    return await caches.open(CACHE);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} url
 * @param {(bytes: number) => void} count
 */
async function download(url, count) {
  const response = await fetch(url);
  if (!response.ok || !response.body) throw new Error(`${url} answered ${response.status}`);
  const counter = new TransformStream({
    transform(chunk, stream) {
      count(chunk.length);
      stream.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

/**
 * Gives a gzipped file's contents. Only one that unpacks, and so is whole, is kept.
 * @param {[url: string, bytes: number]} file
 * @param {(bytes: number) => void} count Is told of each part that arrives.
 */
export async function runtimeFile([url, size], count) {
  const cache = await openCache();
  const kept = await (await cache?.match(url))?.arrayBuffer();
  if (kept) count(size);
  const data = kept ?? (await download(url, count));
  // Some servers declare such files as a content encoding, and then the browser has unpacked them.
  const [first, second] = new Uint8Array(data, 0, 2);
  const isPacked = first === 0x1f && second === 0x8b;
  const unpacking = () => new Response(data).body?.pipeThrough(new DecompressionStream("gzip"));
  const contents = isPacked ? await new Response(unpacking()).arrayBuffer() : data;
  if (!kept) await cache?.put(url, new Response(data)).catch(() => {}); // the disk may be full
  return contents;
}
