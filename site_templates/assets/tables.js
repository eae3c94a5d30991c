// Tables that are wider than the page. Each says where it goes on, and a figure that its edge
// would cut is hidden until it is whole, so that 14 never reads as 1.

/** @param {HTMLElement} frame */
function markEdges(frame) {
  const { left, right, width } = frame.getBoundingClientRect();
  const text = document.createRange();
  const cells = [...frame.querySelectorAll("td, th")];
  const cut = cells.map((cell) => {
    text.selectNodeContents(cell);
    const box = text.getBoundingClientRect();
    return box.width < width / 2 && (box.left < left - 1 || box.right > right + 1);
  });
  cells.forEach((cell, at) => cell.classList.toggle("cut", cut[at]));
  const before = frame.scrollLeft > 1;
  const after = frame.scrollLeft + frame.clientWidth < frame.scrollWidth - 1;
  if (before || after) frame.dataset.more = `${before ? "← " : ""}More columns${after ? " →" : ""}`;
  else delete frame.dataset.more;
}

for (const frame of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".scroll"))) {
  frame.addEventListener("scroll", () => markEdges(frame), { passive: true });
  new ResizeObserver(() => requestAnimationFrame(() => markEdges(frame))).observe(frame);
}
