// A plain script, because a page opened from disk may not load modules and could not say why.
if (location.protocol === "file:") {
  document.getElementById("from-disk").hidden = false;
} else {
  import("./main.js").catch((error) => {
    document.getElementById("failure").hidden = false;
    console.error(error);
  });
}
