// An article's playable examples, each loaded as the reader comes near it.

import { pieceIn } from "./piece.js";

const approaching = new IntersectionObserver(
  (seen) => seen.forEach(({ isIntersecting, target }) => isIntersecting && pieceIn(target)),
  { rootMargin: "600px" },
);

for (const example of document.querySelectorAll(".example")) approaching.observe(example);
