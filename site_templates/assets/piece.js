// A score, a player and a transport, joined. The piece page and the articles both begin here.

import { Player } from "./player.js";
import { Score } from "./score.js";
import { timelineIn } from "./timeline.js";
import { bindTransport } from "./transport.js";

const mounted = new Map();

export function fetchPiece(folder) {
  return Promise.all([Score.fetch(folder), timelineIn(folder)]);
}

function isInView({ row }) {
  const { top, bottom } = row.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

async function mount(root) {
  const notice = root.querySelector(".notice[role=status]");
  const button = root.querySelector("[data-play]");
  button.disabled = true;
  const [engravings, timeline] = await fetchPiece(root.dataset.folder ?? "").catch((error) => {
    notice.textContent = "The score could not be loaded. Check the connection and reload the page.";
    throw error;
  });
  const score = new Score(root.querySelector(".score"));
  const player = new Player(timeline, root.querySelector("audio"));
  score.show(engravings, timeline);
  bindTransport(root, player);
  player.addEventListener("time", () => score.follow(player.time));
  player.addEventListener("play", () => (notice.textContent = ""));
  player.addEventListener("failed", () => {
    notice.textContent = "The sound could not be loaded. Check the connection and press play again.";
  });
  score.addEventListener("chosen", ({ detail }) => player.seek(player.timeline.timeOf(detail, player.time)));
  score.addEventListener("turned", ({ detail: previous }) => {
    // A reader who has scrolled away from the music is left in peace.
    if (player.playing && isInView(previous)) score.current.row.scrollIntoView({ block: "nearest" });
  });
  button.disabled = false;
  return { score, player };
}

/** The score and player inside an element, loaded on the first call. */
export function pieceIn(root) {
  if (!mounted.has(root)) mounted.set(root, mount(root));
  return mounted.get(root);
}
