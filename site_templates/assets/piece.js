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

/**
 * Shows a piece that is in memory inside `root`, and makes its transport play it. `show` changes
 * to another setting, at the same place.
 */
export function joinPiece(root, engravings, timeline) {
  const notice = root.querySelector(".notice[role=status]");
  const score = new Score(root.querySelector(".score"));
  const player = new Player(timeline, root.querySelector("audio"));
  const showLine = () => score.current?.row.scrollIntoView({ block: "nearest" });
  score.show(engravings, timeline);
  bindTransport(root, player);
  player.addEventListener("time", () => score.follow(player.time));
  player.addEventListener("seeked", showLine);
  player.addEventListener("play", () => (notice.textContent = ""));
  player.addEventListener("failed", () => {
    notice.textContent = "The sound could not be loaded. Check the connection and press play again.";
  });
  score.addEventListener("chosen", ({ detail }) => player.seek(player.timeline.timeOf(detail, player.time)));
  score.addEventListener("turned", ({ detail: previous }) => {
    // A reader who has scrolled away from the music is left in peace.
    if (player.playing && isInView(previous)) showLine();
  });
  const show = (engravings, timeline, recording) => {
    score.show(engravings, timeline);
    player.changeTo(timeline, recording);
  };
  return { score, player, show };
}

async function mount(root) {
  const button = root.querySelector("[data-play]");
  button.disabled = true;
  const [engravings, timeline] = await fetchPiece(root.dataset.folder ?? "").catch((error) => {
    root.querySelector(".notice[role=status]").textContent = "The score could not be loaded. Check the connection and reload the page.";
    throw error;
  });
  button.disabled = false;
  return joinPiece(root, engravings, timeline);
}

/** The score and player inside an element, loaded on the first call. */
export function pieceIn(root) {
  if (!mounted.has(root)) mounted.set(root, mount(root));
  return mounted.get(root);
}
