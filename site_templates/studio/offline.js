// Keeps all that the studio needs in the browser's cache, where service-worker.js finds it offline.

import { openCache } from "./downloads.js";
import { manifest, part } from "./page.js";

export async function keepForOffline() {
  const cache = await openCache();
  if (!cache || !navigator.serviceWorker) return;
  await navigator.serviceWorker.register(new URL("service-worker.js", import.meta.url));
  const mark = `kept-${manifest.shellDigest}`;
  const runtime = Object.values(manifest.runtime).map(([url]) => url);
  if (!(await cache.match(mark))) {
    await cache.addAll(manifest.shell.map((url) => new Request(url, { cache: "no-cache" })));
    const wanted = new Set([...manifest.shell, ...runtime].map((url) => new URL(url, import.meta.url).href));
    for (const { url } of await cache.keys()) if (!wanted.has(url)) await cache.delete(url);
    await cache.put(mark, new Response());
  }
  await navigator.serviceWorker.ready;
  part("offline").hidden = !(await Promise.all(runtime.map((url) => cache.match(url)))).every(Boolean);
}
