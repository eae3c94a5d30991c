// A classic script, run before the first paint so that the wrong theme never flashes.
{
  const page = document.documentElement;
  const KEY = "fermata:theme";

  // Modules and fetch are blocked on file://, so such pages stay as they are without scripts.
  if (location.protocol !== "file:") page.classList.add("js");

  try {
    if (localStorage[KEY]) page.dataset.theme = localStorage[KEY];
  } catch {
    // Blocked storage: the system's theme applies.
  }

  addEventListener("click", ({ target }) => {
    if (!target.closest?.("#theme")) return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    page.dataset.theme = (page.dataset.theme ?? system) === "dark" ? "light" : "dark";
    try {
      localStorage[KEY] = page.dataset.theme;
    } catch {
      // The choice then lasts for this page only.
    }
  });
}
