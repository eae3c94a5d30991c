// The play button, slider and clock of the `transport` macro, for a Player or the Radio.

import { clock } from "./dom.js";

const SKIP = 5;
const FINEST = 0.1;
const STEPS = { ArrowLeft: -SKIP, ArrowDown: -SKIP, ArrowRight: SKIP, ArrowUp: SKIP };

export function showPlaying(button, playing, waiting = false) {
  button.classList.toggle("waiting", playing && waiting);
  const label = button.getAttribute("aria-label");
  button.classList.toggle("playing", playing);
  button.setAttribute("aria-label", label.replace(/^\w+/, playing ? "Pause" : "Play"));
}

export function toggle(player) {
  if (player.playing) player.pause();
  else player.play();
}

export function bindTransport(root, player) {
  const [button, slider, time] = ["play", "seek", "time"].map((name) => root.querySelector(`[data-${name}]`));
  const show = () => {
    const text = `${clock(Math.floor(player.time))} / ${clock(player.seconds)}`;
    slider.max = player.seconds;
    slider.value = player.time;
    slider.style.setProperty("--done", player.time / (player.seconds || 1));
    const shown = player.waiting ? "Loading…" : text;
    if (time.textContent === shown) return;
    time.textContent = shown;
    slider.setAttribute("aria-valuetext", text.replace("/", "of"));
  };
  button.addEventListener("click", () => toggle(player));
  slider.addEventListener("input", () => player.seek(slider.valueAsNumber));
  slider.addEventListener("keydown", (event) => {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    player.seek(Math.max(0, player.time + STEPS[event.key]));
  });
  player.addEventListener("time", () => {
    // Repainting the slider in every frame would delay the notes' lights on a slow phone.
    if (!player.playing || Math.abs(player.time - slider.value) >= FINEST) show();
  });
  for (const type of ["play", "pause", "waiting", "changed"]) {
    player.addEventListener(type, () => {
      showPlaying(button, player.playing, player.waiting);
      show();
    });
  }
  show();
}
