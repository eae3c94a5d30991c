// The gallery's cards. The page arrives with its own; a search fills in copies of the blank one.

import { clock } from "./dom.js";

export const pieceOf = (node) => JSON.parse(node.closest("[data-card]").dataset.card);

export function labelButtons(card) {
  const { id, name } = pieceOf(card);
  const heart = card.querySelector("[data-favourite]");
  heart.dataset.favourite = id;
  heart.setAttribute("aria-label", `Favourite ${name}`);
  card.querySelector("[data-listen]").setAttribute("aria-label", `Play ${name}`);
  return card;
}

export function cardFor(piece) {
  const card = document.querySelector("#blank-card").content.firstElementChild.cloneNode(true);
  const texts = {
    ".number": piece.number,
    a: piece.name,
    ".genre": piece.genre,
    ".details": [`${piece.key} ${piece.mode}`, piece.metre, clock(piece.seconds), piece.model].join(" · "),
  };
  for (const [selector, text] of Object.entries(texts)) card.querySelector(selector).textContent = text;
  card.dataset.card = JSON.stringify(piece);
  card.querySelector("a").href = `pieces/${piece.id}/index.html`;
  card.querySelector("img").src = `pieces/${piece.id}/opening.svg`;
  return labelButtons(card);
}
