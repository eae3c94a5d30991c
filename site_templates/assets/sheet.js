// The piece page.

import { drawAnalysis, drawBand, drawPassage } from "./analysis.js";
import { disclose } from "./dom.js";
import { watchFavourites } from "./favourites.js";
import { fetchPiece, pieceIn } from "./piece.js";
import { recall, remember } from "./storage.js";
import { toggle } from "./transport.js";

const sheet = document.querySelector(".sheet");
const desk = sheet.querySelector(".desk");
const notice = desk.querySelector(".notice");
const all = (selector) => [...sheet.querySelectorAll(selector)];

function offerViews(score) {
  const buttons = all("[data-view]");
  const stored = recall("views", []);
  const views = new Set(buttons.map(({ dataset }) => dataset.view).filter((view) => stored.includes?.(view)));
  const banded = sheet.dataset.banded?.split(" ") ?? [];
  const draw = () => {
    for (const button of buttons) button.setAttribute("aria-pressed", views.has(button.dataset.view));
    drawAnalysis(score, views);
  };
  for (const button of buttons) {
    button.addEventListener("click", () => {
      if (!views.delete(button.dataset.view)) views.add(button.dataset.view);
      remember("views", [...views]);
      draw();
    });
  }
  const drawAll = () => {
    drawBand(score, banded);
    draw();
  };
  score.addEventListener("drawn", drawAll);
  drawAll();
}

function offerPractice(score, player) {
  const form = sheet.querySelector("#practice");
  const { speed, loop } = form.elements;
  const [mutes, solos] = [all("[name=mute]"), all("[name=solo]")];
  const { timeline } = player;
  timeline.phrases.forEach(([start], index) => {
    // A repeated phrase is listed once: it is its own first playing.
    const first = timeline.timeOf(Math.round(timeline.tickAt(start + 0.001)));
    if (first > start - 0.1) loop.add(new Option(`Phrase ${loop.length}`, index));
  });
  const apply = () => {
    const anySolo = solos.some(({ checked }) => checked);
    const levels = mutes.map((mute, voice) => Number(anySolo ? solos[voice].checked : !mute.checked));
    score.container.dataset.silent = levels.flatMap((level, voice) => (level ? [] : voice)).join(" ");
    const tempo = Math.round((timeline.tempo * speed.value) / 100);
    form.querySelector("#tempo").textContent = `♩ = ${tempo}`;
    speed.setAttribute("aria-valuetext", `${tempo} quarter notes a minute`);
    player.practise({
      speed: speed.value / 100,
      levels: levels.length ? levels : [1],
      phrase: loop.value === "" ? null : Number(loop.value),
    });
  };
  form.addEventListener("input", apply);
  apply();
  disclose(sheet.querySelector("#practise"));
}

/** Returns the function that shows this setting (0) or Bach's (1). */
function offerVersions(score, player) {
  const composer = sheet.querySelector("#composer");
  const versions = [["", composer?.textContent], [sheet.dataset.original, "Johann Sebastian Bach"]];
  const buttons = all("[data-version]");
  const label = score.container.ariaLabel;
  let [shown, wanted] = [0, 0];
  const show = async (version) => {
    wanted = version;
    const [folder, name] = versions[version];
    const [engravings, timeline] = await fetchPiece(folder);
    if (version !== wanted || version === shown) return;
    shown = version;
    score.show(engravings, timeline);
    player.changeTo(timeline, `${folder}piece.mp3`);
    composer.textContent = name;
    score.container.ariaLabel = version ? "Score of Bach’s setting" : label;
    buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === version));
  };
  const fail = () => (notice.textContent = "Bach’s setting could not be loaded. Check the connection.");
  buttons.forEach((button, version) => button.addEventListener("click", () => show(version).catch(fail)));
  return show;
}

function offerKeys(player) {
  addEventListener("keydown", (event) => {
    const isBusy = event.target.closest?.("a, button, input, select, summary");
    if (isBusy || event.altKey || event.ctrlKey || event.metaKey) return;
    const starts = player.timeline.phrases.map(([start]) => start);
    if (event.key === " ") toggle(player);
    else if (event.key === "ArrowRight") player.seek(starts.find((start) => start > player.time + 0.01) ?? player.time);
    else if (event.key === "ArrowLeft") player.seek(starts.findLast((start) => start < player.time - 1) ?? 0);
    else return;
    event.preventDefault();
  });
}

watchFavourites(notice);
sheet.querySelector("#print").addEventListener("click", () => print());
// The desk covers the foot of the window, and the line being played must stay above it.
new ResizeObserver(() => sheet.style.setProperty("--desk", `${desk.offsetHeight}px`)).observe(desk);

const { score, player } = await pieceIn(sheet);
offerViews(score);
offerPractice(score, player);
offerKeys(player);
const showVersion = offerVersions(score, player);
sheet.querySelector("[data-passage]")?.addEventListener("click", async ({ target }) => {
  await showVersion(0);
  const [start, end] = target.dataset.passage.split(" ").map(Number);
  drawPassage(score, start, end).scrollIntoView({ block: "center" });
  player.seek(player.timeline.timeOf(start));
});
