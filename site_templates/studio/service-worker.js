// Answers the studio's requests from the cache that offline.js fills, when the network fails.

const worker = /** @type {any} */ (self);
const CACHE = `fermata:${new URL(".", location.href).pathname}`;

/** @param {Request} request */
async function answer(request) {
  const url = new URL(request.url);
  try {
    const response = await fetch(request);
    // Other instruments' notes are kept once they have been heard.
    if (response.status === 200 && url.pathname.includes("/banks/")) {
      const copy = response.clone();
      caches.open(CACHE).then((cache) => cache.put(request, copy)).catch(() => {});
    }
    return response;
  } catch {
    const path = url.pathname.replace(/\/$/, "/index.html");
    return (await caches.match(path, { cacheName: CACHE, ignoreVary: true })) ?? Response.error();
  }
}

worker.addEventListener("install", () => worker.skipWaiting());
worker.addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(worker.clients.claim()));
worker.addEventListener("fetch", (/** @type {any} */ event) => {
  if (event.request.method === "GET" && event.request.url.startsWith("http")) event.respondWith(answer(event.request));
});
