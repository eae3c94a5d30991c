// Small preferences. Storage can be blocked or full, and is shared with the owner's other sites.

const PREFIX = `fermata:${new URL("..", import.meta.url).pathname}:`;

export function recall(key, fallback) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key)) ?? fallback;
  } catch {
    return fallback;
  }
}

/** Returns whether the value was kept. */
export function remember(key, value) {
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
