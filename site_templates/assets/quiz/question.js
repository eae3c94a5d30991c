// The view of one pair. It is never told which side is Bach's.
import { clock, element } from "../dom.js";
import { Deck } from "./deck.js";
import { SIDES, byId } from "./terms.js";

const PLAYS = ["plays_a", "plays_b"];
const SKIP_SECONDS = 5;

export function questionView({ onAnswer, onFail, onPlay }) {
  const section = byId("question");
  const form = section.querySelector("form");
  const panels = SIDES.map((side) => byId(`side-${side}`));
  const deck = new Deck(byId("sound"));
  let turn = null;
  let since = 0;

  function drawDeck() {
    panels.forEach((panel, side) => {
      const { time, duration, playing } = deck.track(side);
      const seek = panel.querySelector(".seek");
      const button = panel.querySelector(".play");
      button.classList.toggle("playing", playing);
      button.setAttribute("aria-label", `${playing ? "Pause" : "Play"} ${SIDES[side]}`);
      panel.querySelector(".time").textContent = duration ? `${clock(time)} / ${clock(duration)}` : "";
      Object.assign(seek, { disabled: !duration, max: Math.ceil(duration) || 1, value: time });
      seek.setAttribute("aria-valuetext", clock(time));
    });
  }

  function drawPlays() {
    const missing = SIDES.filter((_, side) => !turn.tally()[PLAYS[side]]);
    const hasty = missing.length && form.elements.answer.value;
    byId("confirm").textContent = hasty ? "Confirm without hearing both" : "Confirm";
    byId("unheard").textContent = hasty
      ? `You have not played ${missing.join(" or ")}. A run counts in a study only if every piece was played.`
      : "";
  }

  function countTime() {
    turn?.openSince(since);
  }

  function choose(side) {
    form.elements.answer[side].checked = true;
    form.elements.answer[side].focus();
    drawPlays();
  }

  function skip(seconds) {
    const focused = panels.findIndex((panel) => panel.querySelector(".seek:focus"));
    const side = focused < 0 ? deck.side : focused;
    deck.seek(side, deck.track(side).time + seconds);
  }

  const keys = {
    a: () => deck.toggle(0),
    b: () => deck.toggle(1),
    s: () => deck.switch(),
    1: () => choose(0),
    2: () => choose(1),
    arrowleft: () => skip(-SKIP_SECONDS),
    arrowright: () => skip(SKIP_SECONDS),
    enter: () => form.requestSubmit(),
  };

  document.addEventListener("keydown", (event) => {
    const { target } = event;
    const key = event.key?.toLowerCase();
    // Each key means the same wherever the focus is, but Enter works a control that Tab has reached.
    const taken = key === "enter" && target.matches("a, button, summary");
    const combined = event.ctrlKey || event.metaKey || event.altKey;
    if (!turn || taken || combined || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    if (!event.repeat || key.startsWith("arrow")) keys[key]();
  });

  // A pointer leaves the focus on what it has pressed, and Enter would press that again.
  addEventListener("click", ({ detail, target }) => {
    if (turn && detail && target.closest("button, summary")) byId("question-heading").focus({ preventScroll: true });
  });

  panels.forEach((panel, side) => {
    const seek = panel.querySelector(".seek");
    panel.querySelector(".play").addEventListener("click", () => deck.toggle(side));
    seek.addEventListener("input", () => deck.seek(side, seek.valueAsNumber));
  });
  byId("switch").addEventListener("click", () => deck.switch());
  deck.addEventListener("change", drawDeck);
  deck.addEventListener("fail", onFail);
  deck.addEventListener("start", () => {
    if (!turn || deck.side < 0) return;
    turn.add(PLAYS[deck.side], 1);
    drawPlays();
    onPlay();
  });
  form.addEventListener("change", drawPlays);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    countTime();
    onAnswer(turn.answer(form.elements.answer.value));
  });
  setInterval(countTime, 1000);
  addEventListener("pagehide", countTime);
  addEventListener("pageshow", () => (since = Date.now()));

  /** Show a turn, or with null fall silent. The same turn again leaves its sound alone. */
  return function show(next) {
    const same = next?.name === turn?.name;
    turn = next;
    if (!same) {
      since = Date.now();
      form.reset();
      deck.load(turn?.tracks.map((name) => `tracks/${name}.mp3`) ?? [], turn?.sameTune);
    }
    if (!turn) return;
    const { position, pairs, round, sameTune } = turn;
    byId("question-heading").textContent = `${round > 1 ? `Round ${round}, pair` : "Pair"} ${position} of ${pairs}`;
    byId("question-hint").textContent = sameTune
      ? "Two settings of the same chorale."
      : "Two different chorales.";
    const steps = Array.from({ length: pairs }, (_, index) =>
      element("span", { class: index < position ? "reached" : "" }),
    );
    byId("steps").replaceChildren(...steps);
    drawPlays();
  };
}
